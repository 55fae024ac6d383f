import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { llamaServer } from '../../../../src/backends/llama-server/index.ts'
import { llamaCpp, openaiCompatible, probeModel, runSharedDocument } from '../../../../src/core.ts'
import { check, checksWith, failedChecks } from '../../../support/backends.ts'
import { WITHOUT_LLAMA_SERVER } from '../../../support/llama-server.ts'
import { cachedChat, garbageAfter } from './scripted-chat.ts'

const probe = await probeModel()
const DECODE = 'writes what a cold one does'
const talk = {
  name: 'talk',
  state:
    'A note was filed. Handler: Bea from the billing desk. Deadline: Friday at noon, or sooner. Nothing else is known.',
  conversation: ['Handler: ', 'And what is the Deadline: ', 'Once more, the Handler: '],
}

describe('a server that gives only text', () => {
  /** As vLLM does, it keeps a salted request apart. Its first token is sound, whatever `choose` does to the rest. */
  async function serve(options = {}) {
    const { chat } = cachedChat(options)
    const bodies: any[] = []
    const server = createServer(async (request, response) => {
      const send = (status, body) => response.writeHead(status).end(JSON.stringify(body))
      if (request.url === '/v1/models') return send(200, { data: [{ id: 'm' }] })
      if (request.url !== '/v1/chat/completions') return send(404, {})
      const body: any = await json(request)
      bodies.push(body)
      const { message, finish_reason, usage } = chat(body, { cache: body.cache_salt ? 'cold' : 'warm' })
      const top = ['Y', 'A', 'N', 'B', 'C'].map((token, at) => ({ token, logprob: -1 - at }))
      const logprobs = body.logprobs && { content: [{ ...top[0], top_logprobs: top }] }
      send(200, { choices: [{ message, finish_reason, logprobs }], usage })
    }).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
    return { bodies, backend: openaiCompatible({ baseUrl, model: 'm', tokenizer: probe.tokenizer }) }
  }

  test('is green when it is sound, and gets no flag that turns its cache on', async () => {
    const { backend, bodies } = await serve()
    const result = await runSharedDocument({ backend, scenarios: ['support', talk] })
    expect([checksWith('failed', result), check(result, DECODE).status]).toEqual([[], 'passed'])
    expect(new Set(bodies.map(({ cache_prompt }) => cache_prompt))).toEqual(new Set([undefined, false]))
  })

  test.for([undefined, '4-bit'] as const)('is red when it spoils later tokens, under the preset %s', async (preset) => {
    const { backend } = await serve({ choose: garbageAfter(1) })
    const result = await runSharedDocument({ backend, scenarios: ['support'], limits: { preset } })
    expect(failedChecks(result)).toEqual(['support message: a warm cache writes what a cold one does'])
    expect(check(result, DECODE).message).toContain('▸!!!')
  })
})

describe('llama-server', () => {
  const gate = (...args: string[]) =>
    runSharedDocument({
      backend: llamaServer({ model: probe.gguf, args: ['--threads', '1', '--ctx-size', '2048', ...args] }),
      scenarios: ['probe-support', talk],
      checks: ['agreement', 'reuse', 'decode', 'conversation'],
    })

  test('is green as it comes', async ({ skip }) => {
    skip(...WITHOUT_LLAMA_SERVER)
    const result = await gate()
    expect([checksWith('failed', result), result.pass]).toEqual([[], true])
    expect(result.replies.map(({ warm, regret }) => [warm, regret])).toContainEqual(['Friday at noon, ', 0])
  })

  test('is red with --no-cache-prompt', async ({ skip }) => {
    skip(...WITHOUT_LLAMA_SERVER)
    expect(checksWith('failed', await gate('--no-cache-prompt'))).toEqual(
      ['at most once', DECODE, 'growing conversation'].map((name) =>
        expect.stringMatching(`${name}[^]*the cache never hits`),
      ),
    )
  })
})

test('in process, a conversation is green, and red when a hit restores another document', async () => {
  const real = llamaCpp({ model: probe.gguf, threads: 1 })
  const gate = (backend) => runSharedDocument({ backend, scenarios: [talk], limits: { preset: '4-bit' } })
  expect((await gate(real)).checks.map(({ status }) => status)).toEqual(['passed', 'passed'])

  const open = async (context) => {
    const abilities = await real.open(context)
    const other = (request) => JSON.parse(JSON.stringify(request).replace('at noon', 'at dusk'))
    return { ...abilities, chat: (one, how) => abilities.chat(how.cache === 'warm' ? other(one) : one, how) }
  }
  expect(check(await gate({ name: 'planted', open }), 'growing conversation').message).toMatch(
    /turn 2: regret \d[^]*cold +"Friday at ▸noon[^]*warm +"Friday at ▸dusk/,
  )
})
