// The probe copies what followed its prompt's last seven bytes, so each prompt here holds the reply that it will get.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { GGUF_METADATA, ggufTensors } from '../../../../src/backends/probe/gguf.ts'
import { probeWeights } from '../../../../src/backends/probe/weights.ts'
import { llamaCpp, probeModel, runBackendAgreement } from '../../../../src/core.ts'
import { writeGguf } from '../../../../src/formats/gguf/write.ts'
import { check, failedChecks, opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

const probe = await probeModel()
const backend = (options = {}) => llamaCpp({ model: probe.gguf, threads: 1, contextSize: 512, ...options })
const saying = (reply: string, members = {}) => ({
  messages: [{ role: 'user', content: `kx71q=>${reply} Answer kx71q=>` }],
  max_tokens: reply.length,
  ...members,
})

const WITH_TOOLS = '{% for tool in tools or [] %}{{ tool.function.name }};{% endfor %}{{ messages[-1].content }}'
const tools = [{ type: 'function', function: { name: 'track', parameters: { type: 'object', required: ['id'] } } }]
const schemaOf = (schema: object) => ({ response_format: { type: 'json_schema', json_schema: { name: 'a', schema } } })

async function endingAt(character: string) {
  const path = join(scratch(), 'model.gguf')
  const eos = ['u32', character.charCodeAt(0) + 3] as ['u32', number]
  await writeGguf(path, { ...GGUF_METADATA, 'tokenizer.ggml.eos_token_id': eos }, ggufTensors(probeWeights(2.5)))
  return path
}

test('a reply ends at max_tokens, a stop word or the end token, and counts its tokens', async () => {
  const model = await opened(backend())
  expect(await model.chat(saying('It is in Lyon. Bye'))).toMatchObject({
    message: { content: 'It is in Lyon. Bye' },
    finish_reason: 'length',
    usage: { prompt_tokens: 40, completion_tokens: 18 },
  })
  expect(await model.chat(saying('It is in Lyon. Bye', { stop: ['Bye', 'on.'] }))).toMatchObject({
    message: { content: 'It is in Ly' },
    finish_reason: 'stop',
  })
  const ending = await opened(backend({ model: await endingAt('.') }))
  const reply = await ending.chat(saying('It is in Lyon. Bye'))
  expect(reply).toMatchObject({ message: { content: 'It is in Lyon' }, finish_reason: 'stop' })
  expect(reply.tokens!.at(-1)).toBe(ending.specialTokens.eos)
})

test('a warm request reuses what it shares with the last, and a cold one nothing', async () => {
  const model = await opened(backend())
  const ask = async (cache?: 'warm') => {
    const { message, usage } = await model.chat(saying('It is in Lyon'), { cache })
    return [message.content, usage!.prompt_tokens_details!.cached_tokens]
  }
  expect([await ask('warm'), await ask('warm'), await ask()]).toEqual([
    ['It is in Lyon', 0],
    ['It is in Lyon', 34],
    ['It is in Lyon', 0],
  ])
})

test('a schema binds the reply, whatever the model would rather write', async () => {
  const model = await opened(backend())
  const schema = { type: 'object', properties: { town: { enum: ['Oslo'] } } }
  const { message, finish_reason } = await model.chat(saying('Lyon', { ...schemaOf(schema), max_tokens: 200 }))
  expect([JSON.parse(message.content!), finish_reason]).toEqual([{ town: 'Oslo' }, 'stop'])
})

test('a call in JSON is a tool call, and a wrong end token that cuts it is red', async () => {
  const call = '{"name":"track","arguments":{"id":17}}'
  const request = saying(`${call}~`, { tools, stop: '~' })
  const reference = backend({ chatTemplate: WITH_TOOLS })
  expect(await (await opened(reference)).chat(request)).toMatchObject({
    message: { content: null, tool_calls: [{ function: { name: 'track', arguments: '{"id":17}' } }] },
    finish_reason: 'tool_calls',
  })

  const gate = (options: object) =>
    runBackendAgreement({
      task: 'chat',
      reference,
      candidate: backend({ chatTemplate: WITH_TOOLS, ...options }),
      cases: [request],
    })
  const sound = await gate({ batchSize: 16 })
  expect([sound.pass, sound.measured.minMatchRate, sound.measured.minValidRate]).toEqual([true, 1, 1])
  const cut = await gate({ model: await endingAt('7') })
  expect(failedChecks(cut)).toContain('agrees on tool calls and JSON')
  expect(check(cut, 'ends its replies').status).toBe('failed')
})

test.for([
  [{ tools }, "the chat template leaves out the request's tools"],
  [{ presence_penalty: 1 }, "cannot honour the request's presence_penalty"],
  [{ tool_choice: 'required' }, "cannot honour the request's tool_choice"],
  [schemaOf({ type: 'object', properties: { id: { type: 'string', pattern: 'a' } } }), 'cannot honour pattern'],
  [{ max_tokens: 500 }, 'with 500 for the reply'],
  [{ messages: [{ role: 'user', content: [{ type: 'image_url' }] }] }, 'takes no images or audio'],
] as const)('%j is refused', async ([members, message]) => {
  await expect((await opened(backend())).chat(saying('Lyon', members))).rejects.toThrow(message)
})
