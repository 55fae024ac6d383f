import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { type Abilities, defineBackend, runBackendAgreement } from '../../../../src/core.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { EVERY_TASK } from '../../../support/every-task.ts'
import { bagOfBytes, onnxFile } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'
import { type TinyLlama, WEIGHT_FAULTS, writeTinyLlama } from '../../../support/tiny-llama.ts'

const ROPE: TinyLlama = { keys: { 'llama.rope.freq_base': ['f32', 10_000] } }
const llama = (changes?: TinyLlama) => writeTinyLlama(join(scratch(), 'model.gguf'), changes)
const side = (files: string[], abilities: Abilities) =>
  defineBackend({ name: 'toy', identity: () => ({ files }), open: () => abilities })

const cases = Array.from({ length: 40 }, (_, at) => `text ${at}`)
const gate = (reference: string[], candidate: string[], classify = () => [0.1, 0.9], more = {}) =>
  runBackendAgreement({
    reference: side(reference, { classify: () => [0.9, 0.1] }),
    candidate: side(candidate, { classify }),
    cases,
    options: ['a', 'b'],
    ...more,
  })
const failures = ({ checks }) => checks.filter(({ status }) => status === 'failed').map(({ message }) => message)

test.for(EVERY_TASK)('a red gate on $name names the setting', async ({ options, model }) => {
  const result = await runBackendAgreement({
    reference: side([await llama()], model()),
    candidate: side(
      [await llama(ROPE)],
      model(() => 'broken'),
    ),
    ...options(),
  })
  expect(failures(result)[0]).toContain('llama.rope.freq_base: 100000 → 10000')
})

test('many weights hide no setting, and the message keeps its verdict within 25 lines', async () => {
  const names = ['attn_q', 'attn_k', 'attn_v', 'ffn_up', 'ffn_down']
  const edits = Object.fromEntries(names.map((name) => [`blk.0.${name}.weight`, WEIGHT_FAULTS.zeroed[0]]))
  const [bare, result] = [await gate([], []), await gate([await llama()], [await llama({ ...ROPE, edits })])]
  expect(failures(result).length).toBeGreaterThan(0)
  for (const [at, message] of failures(result).entries()) {
    const [lines, own] = [message.split('\n'), failures(bare)[at].split('\n')]
    expect(lines.length).toBeLessThanOrEqual(25)
    expect(lines).toEqual(expect.arrayContaining([own[0], own.at(-1)]))
    expect(message).toMatch(/6 differences beyond quantization.*\n.*attn_q\.weight: .* zeroed\n.*\n.*\n.*freq_base/)
  }
})

test('a candidate that throws gets the causes too, and a green gate none', async () => {
  const files = [[await llama()], [await llama(ROPE)]] as const
  const thrown = await gate(...files, () => {
    throw new Error('out of range')
  })
  expect(failures(thrown)[0]).toMatch(/out of range\n[^]*freq_base/)
  const green = await gate(...files, () => [0.9, 0.1])
  expect(green.pass).toBe(true)
  expect(JSON.stringify(green)).not.toContain('freq_base')
})

test('files with no difference, a diff that fails and one with no time are notes beside the same verdict', async () => {
  const [reference, cut] = [await llama(), join(scratch({ 'cut.gguf': 'GGUF\x03\0\0\0' }), 'cut.gguf')]
  const verdict = failures(await gate([], []))
  for (const [candidate, more, note] of [
    [await llama(), {}, /^no difference beyond quantization .* can go unseen$/],
    [cut, {}, /could not be compared: .*cut\.gguf: it is cut short/],
    [await llama(ROPE), { timeout: 1990 }, /could not be compared: there was too little time/],
  ] as const) {
    const result = await gate([reference], [candidate], undefined, more)
    expect(failures(result)).toEqual(verdict)
    expect(result.notes).toContainEqual(expect.stringMatching(note))
  }
})

test('one graph with two tokenizers is compared, and another file of settings is not taken for one', async () => {
  const model = await onnxFile(bagOfBytes(), { 'tokenizer.json': '{ "normalizer": "NFC" }', 'other.json': '{}' })
  const result = await gate([model], [model, join(dirname(model), 'other.json')])
  expect(failures(result)[0]).toContain('tokenizer.json: normalizer: "NFC" → not set')

  const settings = join(dirname(model), 'preprocessor_config.json')
  writeFileSync(settings, '{ "size": 16 }')
  expect(failures(await gate([model], [model, settings]))[0]).not.toContain('tokenizer.json')
})

test('parts carry the causes to their merge', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  const files = [[await llama()], [await llama(ROPE)]] as const
  const parts = []
  for (const shard of ['1/2', '2/2']) {
    vi.stubEnv('MODEL_GATES_SHARD', shard)
    parts.push(JSON.parse(JSON.stringify(await gate(...files))))
  }
  expect(failures(joinParts(parts))[0]).toContain('llama.rope.freq_base')
})
