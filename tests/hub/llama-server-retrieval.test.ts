import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import {
  type Backend,
  onnx,
  openaiCompatible,
  python,
  runBackendAgreement,
  runBackendContract,
} from '../../src/core.ts'
import { checksWith, opened } from '../support/backends.ts'
import { writeBertGguf } from '../support/bert-gguf.ts'
import { editedCheckpoint, type WeightEdit } from '../support/checkpoints.ts'
import { startLlamaServer, WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'
import { SENTENCES } from '../support/media.ts'
import { without } from '../support/python.ts'

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_SERVER))

const folder = mkdtempSync(join(tmpdir(), 'model-gates-'))
afterAll(() => rmSync(folder, { recursive: true }))
const MODELS = { mean: 'sentence-transformers/all-MiniLM-L6-v2', rank: 'cross-encoder/ms-marco-MiniLM-L6-v2' }
const written: Record<string, Promise<string>> = {}

async function served(pooling: keyof typeof MODELS, ...flags: string[]) {
  const gguf = await (written[pooling] ??= writeBertGguf(join(folder, `${pooling}.gguf`), MODELS[pooling], pooling))
  const server = await startLlamaServer(gguf, pooling === 'rank' ? '--rerank' : '--embedding', ...flags)
  onTestFinished(() => server.kill())
  return openaiCompatible({ baseUrl: server.baseUrl, model: 'mine' })
}

const outputsOf = async (backend: Backend) =>
  Object.keys(await opened(backend)).filter((name) => /^(classify|generate|embed|rank)$/.test(name))

describe('embed', () => {
  const reference = onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx', threads: 1 })
  const gate = (candidate: Backend, more = {}) =>
    runBackendAgreement({ task: 'embed', reference, candidate, cases: SENTENCES, ...more } as any)

  test('the server only embeds, keeps the contract, and agrees with the ONNX export', async () => {
    const backend = await served('mean')
    expect(await outputsOf(backend)).toEqual(['embed'])
    expect(checksWith('failed', await runBackendContract({ backend }))).toEqual([])
    const result = await gate(backend, { batchSize: 8 })
    console.log(result.measured, result.notes)
    expect(result).toMatchObject({ pass: true, checked: 24 })
  })

  test.for([
    [['--pooling', 'cls'], 'minCosine'],
    [['--embd-normalize', '-1'], 'maxNormError'],
  ] as const)('%j is red', async ([flags, figure]) => {
    const result = await gate(await served('mean', ...flags))
    console.log(flags, result.measured)
    expect(result.pass).toBe(false)
    expect(Math.abs(result.measured[figure]! - Number(figure === 'minCosine'))).toBeGreaterThan(0.2)
  })

  test('a text beyond the physical batch does not fit', async () => {
    const { embed } = await opened(await served('mean', '--ubatch-size', '32', '--batch-size', '32'))
    await expect(embed([SENTENCES.slice(0, 5).join(' ')])).rejects.toMatchObject({
      name: 'DoesNotFitError',
      message: expect.stringContaining('too large to process'),
    })
  })
})

describe('rank', () => {
  const cases = ['When is the next train?', 'I forgot my password'].map((query) => ({ query, documents: SENTENCES }))

  test('the server only ranks, and keeps the contract', async () => {
    const backend = await served('rank')
    expect(await outputsOf(backend)).toEqual(['rank'])
    expect(checksWith('failed', await runBackendContract({ backend }))).toEqual([])
    const { rank } = await opened(backend)
    await expect(rank({ query: 'a', documents: ['word '.repeat(510)] })).rejects.toMatchObject({
      name: 'DoesNotFitError',
    })
  })

  test("it is red for giving a document the query's token type, and agrees with a model that does too", async ({
    skip,
  }) => {
    skip(...without('torch', 'transformers'))
    const candidate = await served('rank')
    const gate = (model: string) =>
      runBackendAgreement({ task: 'rank', reference: python.transformers({ model }), candidate, cases } as any)
    const weights: WeightEdit = (name, values, [, width]) => {
      if (name.includes('token_type_embeddings')) values.copyWithin(width, 0, width)
    }
    const [sound, oneType] = [await gate(MODELS.rank), await gate(editedCheckpoint(MODELS.rank, { weights }))]
    console.log(sound.measured, oneType.measured, checksWith('failed', oneType))
    expect(sound.pass).toBe(false)
    expect(sound.measured.maxScoreError).toBeGreaterThan(1)
    expect(oneType).toMatchObject({ pass: true, checked: 2 })
  })

  test('a server with another separator token is red', async () => {
    const reference = await served('rank')
    const gate = (candidate: Backend) => runBackendAgreement({ task: 'rank', reference, candidate, cases } as any)
    expect(await gate(await served('rank'))).toMatchObject({ pass: true, checked: 2 })
    const result = await gate(await served('rank', '--override-kv', 'tokenizer.ggml.eos_token_id=int:100'))
    console.log(result.measured)
    expect(result).toMatchObject({ pass: false, checked: 2 })
  })
})
