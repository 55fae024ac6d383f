// The 8-bit preset on SmolLM2 in Q8_0, on other documents than scripts/cache-scenarios.ts, which set it.
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { LlamaContextSequence } from 'node-llama-cpp'
import { expect, onTestFinished, test, vi } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { type Backend, llamaCpp, llamaServer, openaiCompatible, question, runSharedDocument } from '../../src/core.ts'
import { checksWith } from '../support/backends.ts'
import { startLlamaServer, WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'
import { scratch } from '../support/project.ts'

const model = await smolLm2Gguf('Q8_0')
const limits = { preset: '8-bit' } as const

const lease = {
  name: 'lease',
  state:
    'The tenant pays 900 euros on the first of each month. Pets are allowed if the landlord agrees in writing. The boiler broke in January, and has not been repaired.',
  questions: {
    pets: question.noul('Are pets mentioned?'),
    broken: question.choice('What is broken?', { boiler: null, window: null, roof: null }),
    advice: 'What should the tenant do?',
    letter: 'Write a note to the landlord.',
    view: 'Is this a fair deal?',
  },
  conversation: ['How much is the rent?', 'And what needs repair?'],
}

test.for(['in process', 'through llama-server'])('a sound cache is green %s', async (where, { skip }) => {
  if (where !== 'in process') skip(...WITHOUT_LLAMA_SERVER)
  const result = await runSharedDocument({
    backend:
      where === 'in process' ? llamaCpp({ model, threads: 1 }) : llamaServer({ model, args: ['-t', 1, '-c', 1024] }),
    scenarios: [lease],
    checks: ['agreement', 'decode', 'conversation'],
    limits,
  })
  console.log(checksWith('passed', result).join('\n'))
  expect([checksWith('failed', result), checksWith('passed', result).length]).toEqual([[], 3])
})

/** Zeroes a quarter of a saved cache's values. The file ends in each layer's: 12 bytes of header, and 192 halves a token. */
async function loseLastLayers(file: string, tokens: number): Promise<void> {
  const [state, size] = [await readFile(file), tokens * 192 * 2]
  for (let layer = 0, end = state.length; layer < 8; layer++, end -= size + 12) state.fill(0, end - size, end)
  await writeFile(file, state)
}

async function expectRed(backend: Backend): Promise<void> {
  const scenarios = [{ name: 'lease', state: lease.state, conversation: lease.conversation }]
  const { checks } = await runSharedDocument({ backend, scenarios, checks: ['conversation'], maxTokens: 12, limits })
  console.log(checks[0].message)
  expect(checks).toMatchObject([
    { status: 'failed', message: expect.stringMatching(/^the warm cache changes .* by more than maxRegret/) },
  ])
}

test('a cache that loses its last layers is red in process', async () => {
  const file = join(scratch(), 'state')
  const { prototype } = LlamaContextSequence
  const adapt = Reflect.get(prototype, 'adaptStateToTokens')
  const spy = vi.spyOn(prototype, 'adaptStateToTokens')
  onTestFinished(() => spy.mockRestore())
  spy.mockImplementation(async function (this: LlamaContextSequence, ...args) {
    await adapt.apply(this, args)
    if (this.nextTokenIndex === 0) return
    await this.saveStateToFile(file)
    await loseLastLayers(file, this.nextTokenIndex)
    await this.clearHistory()
    await this.loadStateFromFile(file, { acceptRisk: true })
  })
  await expectRed(llamaCpp({ model, threads: 1 }))
})

test('a cache that loses its last layers is red through llama-server', async ({ skip }) => {
  skip(...WITHOUT_LLAMA_SERVER)
  const folder = scratch()
  const server = await startLlamaServer(model, '--ctx-size', '1024', '--parallel', '1', '--slot-save-path', folder)
  onTestFinished(() => server.kill())
  const slot = async (action: string): Promise<any> => {
    const url = new URL(`/slots/0?action=${action}`, server.baseUrl)
    const response = await fetch(url, { method: 'POST', body: JSON.stringify({ filename: 'state' }) })
    expect(response.status).toBe(200)
    return response.json()
  }
  const real = openaiCompatible({ baseUrl: server.baseUrl, model: 'SmolLM2' })
  const open = async (context) => {
    const abilities = await real.open(context)
    const chat = async (request, options) => {
      const reply = await abilities.chat(request, options)
      await loseLastLayers(join(folder, 'state'), (await slot('save')).n_saved)
      await slot('restore')
      return reply
    }
    return { ...abilities, chat }
  }
  await expectRed({ name: 'a slot that is restored wrongly', open })
})
