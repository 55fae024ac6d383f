import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { diffModels, readModel } from '../../../../src/core.ts'
import { isReadBySigns } from '../../../../src/formats/gguf/dequantize.ts'
import { scratch } from '../../../support/project.ts'
import {
  importanceMatrix,
  quantized,
  READABLE_TYPES,
  typesReadAsInLlamaCpp,
  WITHOUT_LLAMA_QUANTIZE,
} from '../../../support/llama-quantize.ts'
import { WEIGHT_FAULTS, writeTinyLlama } from '../../../support/tiny-llama.ts'

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_QUANTIZE))

const MATRICES = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down']
const matrix = (at: number) => `blk.${Math.floor(at / MATRICES.length)}.${MATRICES[at % MATRICES.length]}.weight`
const typed = (types: string[]) => types.flatMap((type, at) => ['--tensor-type', `${matrix(at)}=${type}`])

// The types that are read by their signs are slow to write, so the hub tests have them.
test.for(['without', 'with'])(
  'each type, %s an importance matrix, reads as in llama.cpp and is no difference',
  async (how) => {
    const types = READABLE_TYPES.filter((type) => !isReadBySigns(type))
    const reference = await writeTinyLlama(join(scratch(), 'model.gguf'), { layers: 3 })
    const flags = how === 'with' ? ['--imatrix', importanceMatrix(reference)] : []
    const candidate = quantized(reference, 'Q8_0', ...flags, ...typed(types))
    expect(await diffModels({ reference, candidate, full: true })).toMatchObject({
      differences: [],
      weights: { compared: 30 },
    })
    expect(await typesReadAsInLlamaCpp(candidate)).toEqual(types.toSorted())
  },
)

test.for(['BF16', 'Q8_0', 'Q4_K_M'])('faults that were planted before %s are named, and nothing else', async (type) => {
  const faults = Object.values(WEIGHT_FAULTS)
  const reference = await writeTinyLlama(join(scratch(), 'model.gguf'))
  const edits = Object.fromEntries(faults.map(([change], at) => [matrix(at), change]))
  const candidate = quantized(await writeTinyLlama(join(scratch(), 'model.gguf'), { edits }), type)
  // The reference may be quantized too.
  for (const ours of [reference, quantized(reference, 'Q6_K')]) {
    const { differences } = await diffModels({ reference: ours, candidate })
    expect(Object.fromEntries(differences.map(({ where, candidate }) => [where, candidate]))).toEqual(
      Object.fromEntries(faults.map(([, said], at) => [matrix(at), expect.stringMatching(said)])),
    )
  }
})

test('rows that were never trained, and constant ones, are no difference', async () => {
  const edit = (values: Float32Array) =>
    values.map((value, at) => (at < 1024 ? value * 1e-20 : at < 2048 ? value * 1e-4 : at < 3072 ? -0.0123 : value))
  const types = ['Q8_0', 'Q4_1', 'Q5_0', 'Q4_K', 'Q6_K', 'Q2_K', 'IQ4_XS']
  const edits = Object.fromEntries(types.map((_, at) => [matrix(at), edit]))
  const reference = await writeTinyLlama(join(scratch(), 'model.gguf'), { edits })
  const candidate = quantized(reference, 'Q8_0', ...typed(types))
  expect((await diffModels({ reference, candidate, full: true })).differences).toEqual([])
})

// A block of each starts with its scale, in float16. These bytes are the codes for zero.
test.for([
  ['Q8_0', 34, 0],
  ['Q4_0', 18, 0x88],
] as const)('rows of %s that are zeroed under a large scale are named', async ([type, blockBytes, zeros]) => {
  const reference = await writeTinyLlama(join(scratch(), 'model.gguf'))
  const path = quantized(reference, type)
  const bytes = readFileSync(path)
  const { offset } = (await readModel(path)).tensors.find(({ name }) => name === matrix(0))!
  for (let at = offset; at < offset + 16 * blockBytes; at += blockBytes)
    bytes.fill(zeros, at, at + blockBytes).writeUInt16LE(0x5640, at)
  const candidate = join(scratch({ 'model.gguf': bytes }), 'model.gguf')
  expect((await diffModels({ reference, candidate })).differences).toMatchObject([
    { where: matrix(0), candidate: expect.stringMatching(/since 16 of the 512 scales read are up to .* too large$/) },
  ])
})

test('a split model is compared whole', async () => {
  const reference = await writeTinyLlama(join(scratch(), 'model.gguf'))
  const edits = { 'output.weight': WEIGHT_FAULTS.zeroed[0] }
  const [whole, folder] = [await writeTinyLlama(join(scratch(), 'model.gguf'), { edits }), scratch()]
  execFileSync('llama-gguf-split', ['--split-max-tensors', '5', whole, join(folder, 'part')], { stdio: 'pipe' })
  expect((await diffModels({ reference, candidate: folder })).differences).toMatchObject([{ where: 'output.weight' }])
})
