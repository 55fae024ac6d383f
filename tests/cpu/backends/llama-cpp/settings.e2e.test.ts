import { GgmlType, LlamaContext, LlamaContextSequence } from 'node-llama-cpp'
import { afterEach, expect, test, vi } from 'vitest'
import { llamaCpp, probeModel, question, runBackendAgreement } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { randomModel } from './random-model.ts'

const probe = await probeModel()
const backend = (model: string, options = {}) => llamaCpp({ model, threads: 1, ...options })

afterEach(() => vi.restoreAllMocks())

async function isExact(model: string, reference: object, candidate: object): Promise<boolean> {
  const sides = { reference: backend(model, reference), candidate: backend(model, candidate) }
  const texts = ['The quick brown fox jumps over the lazy dog.']
  const result = await runBackendAgreement({ ...sides, texts, limits: { maxError: 0 } })
  expect(result.measured.maxError).toBeLessThan(0.05)
  return result.pass
}

test.for(['llama', 'gemma2'] as const)(
  'flash attention and a quantized cache take effect in %s',
  async (architecture) => {
    const model = await randomModel(architecture)
    expect(await isExact(model, { flashAttention: false }, { flashAttention: false })).toBe(true)
    expect(await isExact(model, { flashAttention: false }, { flashAttention: true })).toBe(false)
    expect(await isExact(model, { flashAttention: true }, { kvType: 'q8_0' })).toBe(false)
  },
)

test.for([
  ['grok', { flashAttention: true }, 'flashAttention would have no effect, since llama.cpp turns flash attention off'],
  ['mamba', { flashAttention: true }, 'flashAttention would have no effect, since a mamba model has no attention'],
  ['mamba', { kvType: 'f32' }, 'kvType would have no effect, since a mamba model has no KV cache'],
  ['gemma2', { flashAttention: true, reuse: 'decision-context' }, 'a decision context turns flash attention off'],
] as const)('%s opens, but not with %j', async ([architecture, options, message]) => {
  const model = await randomModel(architecture)
  await opened(backend(model))
  await expect(opened(backend(model, options))).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})

test.for([
  ['flashAttention', false, { flashAttention: true }, 'set flash attention to false'],
  ['kvCacheKeyType', GgmlType.F16, { kvType: 'q8_0' }, 'a cache of f16 keys and q8_0 values'],
  ['kvCacheValueType', GgmlType.F16, { kvType: 'q8_0' }, 'a cache of q8_0 keys and f16 values'],
] as const)('a context whose %s is not as asked is refused', async ([property, value, options, message]) => {
  await opened(backend(probe.gguf, options))
  vi.spyOn(LlamaContext.prototype, property, 'get').mockReturnValue(value)
  await expect(opened(backend(probe.gguf, options))).rejects.toThrow(message)
})

test('a copy that the runtime declines does not become a state file', async () => {
  const request = {
    state: 'A: Y, B: N.',
    questions: { a: question.noul('A: '), b: question.noul('B: ') },
    mode: 'shared',
  } as const
  const answer = async (reuse: string) => (await opened(backend(probe.gguf, { reuse }))).answer(request)
  const copied = await answer('copy')
  vi.spyOn(LlamaContextSequence.prototype as never, '_copyStateFromOtherSequence').mockResolvedValue(false as never)
  await expect(answer('copy')).rejects.toThrow("did not copy the document's cache in memory")
  expect((await answer('state-file')).evaluatedTokens).toBe(copied.evaluatedTokens)
})

test.for(['gemma2', 'mamba'] as const)('the runtime copies the cache of %s too', async (architecture) => {
  const { answer } = await opened(backend(await randomModel(architecture), { reuse: 'copy' }))
  const request = { state: 'A: Y, B: N.', questions: { a: question.noul('A: '), b: question.noul('B: ') } }
  const [shared, apart] = [
    await answer({ ...request, mode: 'shared' }),
    await answer({ ...request, mode: 'sequential' }),
  ]
  expect(shared.evaluatedTokens).toBe(apart.evaluatedTokens! - apart.documentTokens!)
  expect(shared.answers.b.probabilities.yes).toBeCloseTo(apart.answers.b.probabilities.yes, 2)
})

test('a copy needs a second branch', () => {
  expect(() => backend('m.gguf', { reuse: 'copy', branchBatchSize: 1 })).toThrow('has no branch to copy to')
})

test('a gate that shares no document says that reuse had no effect', async () => {
  const notes = async (options: object) => {
    const sides = { reference: backend(probe.gguf), candidate: backend(probe.gguf, options) }
    return (await runBackendAgreement({ ...sides, texts: ['Some text.'], limits: { preset: 'port' } })).notes.join()
  }
  expect(await notes({ reuse: 'erase' })).toContain('reuse and branchBatchSize had no effect')
  expect(await notes({})).not.toContain('had no effect')
})
