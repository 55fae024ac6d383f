import { execSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { diffModels, llamaCpp, llamaServer, readModel, readTensorBytes, repairModel } from '../../../src/core.ts'
import { ggufFormat } from '../../../src/diagnose/repair/gguf.ts'
import { quantized, WITHOUT_LLAMA_QUANTIZE } from '../../support/llama-quantize.ts'
import { scratch } from '../../support/project.ts'
import { type TinyLlama, WEIGHT_FAULTS, writeTinyLlama } from '../../support/tiny-llama.ts'

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_QUANTIZE))

const llama = (changes?: TinyLlama) => writeTinyLlama(join(scratch(), 'SOURCE.gguf'), changes)
const load = (model: string) => llamaCpp({ model, threads: 1, contextSize: 64 })
const mixerOf = async (reference: string, candidate: string, backend = load) =>
  (await ggufFormat({ reference: backend(reference), candidate: backend(candidate) }, new AbortController().signal))!

async function contentsOf(path: string) {
  const { tensors } = await readModel(path)
  const all = tensors.map(async (one) => [one.name, `${one.type} ${hash('sha256', await readTensorBytes(one))}`])
  return Object.fromEntries(await Promise.all(all))
}

test('a damaged tensor and a wrong setting are taken from the finer file, and nothing else', async () => {
  const broken = await llama({
    keys: { 'llama.rope.freq_base': ['f32', 100] },
    edits: { 'blk.0.ffn_down.weight': WEIGHT_FAULTS.transposed[0] },
  })
  const [reference, candidate] = [quantized(await llama(), 'Q8_0'), quantized(broken, 'Q6_K')]
  const [out, before] = [join(scratch(), 'repaired.gguf'), readFileSync(candidate)]
  const result = await repairModel({
    reference: load(reference),
    candidate: load(candidate),
    texts: ['We paid twice. Please refund one.', 'The ferry leaves at six in winter.'],
    limits: { maxMeanKl: 0.003, maxError: false, maxFlipRate: false },
    out,
    budget: 24,
  })
  expect(result).toMatchObject({ pass: true, restored: ['llama.rope.freq_base', 'blk.0.ffn_down.weight'] })
  expect(result.notes.join()).toMatch(/settings were restored.*freq_base/)
  expect(result.notes.join()).toMatch(/further off than their types.*ffn_down/)
  expect(result.bytes).toBe(statSync(out).size)
  expect(result.bytes).toBeLessThan(statSync(reference).size)
  expect((await diffModels({ reference, candidate: out })).differences).toEqual([])
  expect(readFileSync(candidate).equals(before)).toBe(true)
})

test.for([
  /^blk\.(0|2)\.(ffn_down|attn_v)\.|^blk\.1\.attn_q\./,
  /^(output|token_embd)\.weight|^blk\.0\.ffn_up|attn_output/,
])('llama-quantize makes the same tensors from the recipe for %s', async (names) => {
  const source = await llama({ layers: 4 })
  const mixer = await mixerOf(quantized(source, 'Q8_0'), quantized(source, 'Q4_K_M'))
  const [restored, mix] = [mixer.parts.filter(({ name }) => names.test(name)), join(scratch(), 'mix.gguf')]
  await mixer.write(restored, mix)
  execSync(`${mixer.recipe(restored).text} 1`, { cwd: dirname(source), stdio: 'pipe' })

  const made = await contentsOf(join(dirname(source), 'OUT.gguf'))
  expect(made).toEqual(await contentsOf(mix))
  expect(Object.keys(made).filter((name) => made[name].startsWith('Q8_0'))).toEqual(restored.map(({ name }) => name))
  expect(mixer.notes!(restored)).toEqual([])
})

test('llamaServer() is opened on a mix with its flags, and another architecture is refused', async () => {
  const [reference, other] = [await llama(), await llama({ keys: { 'general.architecture': ['string', 'qwen2'] } })]
  const mixer = await mixerOf(reference, reference, (model) => llamaServer({ model, args: ['-ctk', 'q8_0'] }))
  expect(await mixer.backend(other).identity!()).toMatchObject({ files: [other], settings: { args: ['-ctk', 'q8_0'] } })
  await expect(mixerOf(reference, other)).rejects.toThrow('other models, llama and qwen2')
})
