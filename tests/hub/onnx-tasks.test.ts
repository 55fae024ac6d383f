import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { type Backend, onnx, python, runBackendAgreement } from '../../src/core.ts'
import { checksWith } from '../support/backends.ts'
import { endingWith, exportedModel, REPOSITORIES, withoutExporter } from '../support/exported-models.ts'
import { SENTENCES, writePhotographs } from '../support/media.ts'
import { ROOT, scratch } from '../support/project.ts'
import { without } from '../support/python.ts'

const missing = withoutExporter()
beforeEach(({ skip }) => skip(...missing))

type Side = string | Backend
const open = (side: Side) => (typeof side === 'string' ? onnx({ model: side, threads: 1 }) : side)
const gate = (reference: Side, candidate: Side, options: object): Promise<any> =>
  runBackendAgreement({ reference: open(reference), candidate: open(candidate), ...options } as any)

const EIGHT_BIT = { limits: { preset: '8-bit' } }
// A fault that the widest limits catch is caught by every other.
const WIDEST = { limits: { preset: '4-bit' } }

async function expectInt8Passes(name: keyof typeof REPOSITORIES, options: object) {
  const result = await gate(await exportedModel(name), await exportedModel(name, 'int8'), { ...options, ...EIGHT_BIT })
  console.log(name, result.measured)
  expect(checksWith('failed', result)).toEqual([])
  expect(Math.max(...result.cases.map((one) => one.error ?? one.max_probability_error))).toBeGreaterThan(1e-4)
}

describe('embed', () => {
  const options = { task: 'embed', cases: SENTENCES, queries: ['a journey', 'my password', 'food'], k: 3, ...WIDEST }

  test('rotated vectors search a new index as before, and are red on the old one', async () => {
    const model = await exportedModel('embed')
    const rotation = Array.from({ length: 384 }, (_, row) =>
      Array.from({ length: 384 }, (_one, column) => (column === (row * 5 + 1) % 384 ? (-1) ** row : 0)),
    )
    const { pass, measured } = await gate(model, endingWith(model, [['MatMul', rotation]]), options)
    expect(pass).toBe(false)
    expect(measured.minOverlap).toBe(1)
    expect(measured.minOldIndexOverlap).toBeLessThan(0.5)
  })

  test('a folder that has lost its Normalize module is red', async () => {
    const model = await exportedModel('embed')
    const raw = endingWith(model, [['Identity']], { 'modules.json': (modules) => modules.slice(0, 2) })
    const { pass, measured } = await gate(model, raw, options)
    expect(pass).toBe(false)
    expect(measured.minCosine).toBeCloseTo(1, 5)
    expect(measured.maxNormError).toBeGreaterThan(3)
  })
})

describe('rank', () => {
  const queries = ['When does the train go?', 'I cannot sign in', 'What should I buy?', 'Where is the meeting?']
  const options = { task: 'rank', cases: queries.map((query) => ({ query, documents: SENTENCES })), k: 3 }

  test('the export is a port of PyTorch, and its int8 form passes as 8-bit', async () => {
    const port = await gate(python.transformers({ model: REPOSITORIES.rank }), await exportedModel('rank'), options)
    expect(checksWith('failed', port)).toEqual([])
    // The overlap is a mean, which moves in steps of 0.025 over four queries.
    const cases = [...queries, ...SENTENCES].map((query) => ({ query, documents: SENTENCES }))
    await expectInt8Passes('rank', { ...options, cases, k: 10 })
  })

  test('every score 6 lower is red, as a ranking and as a choice', async () => {
    const model = await exportedModel('rank')
    const lower = endingWith(model, [['Sub', 6]])
    expect(await gate(model, lower, { ...options, ...WIDEST })).toMatchObject({
      pass: false,
      measured: { minOverlap: 1, maxScoreError: expect.closeTo(6, 3) },
    })
    const cases = [{ state: 'When does the next train leave for London?', options: SENTENCES.slice(2, 6) }]
    expect(await gate(model, lower, { cases })).toMatchObject({ pass: false, checked: 1 })
  })
})

describe('tag', () => {
  const cases = [
    '🙂 Angela Merkel met 𠮷 Wolfgang Schäuble at Siemens in New York.',
    'Tim Cook runs Apple from Cupertino.',
    'The Danube flows past Vienna and Budapest.',
    'Nothing is named here.',
  ]

  test('the export is a port of PyTorch, and its int8 form passes as 8-bit', async () => {
    const reference = python.transformers({ model: REPOSITORIES.tag })
    expect(checksWith('failed', await gate(reference, await exportedModel('tag'), { task: 'tag', cases }))).toEqual([])
    await expectInt8Passes('tag', { task: 'tag', cases })
  })

  test('a tagger that never finds an entity is red, checks nothing as a reference, and is no language model', async () => {
    const model = await exportedModel('tag')
    const blind = endingWith(model, [['Add', [30, 0, 0, 0, 0, 0, 0, 0, 0]]])
    expect(await gate(model, blind, { task: 'tag', cases, ...WIDEST })).toMatchObject({
      pass: false,
      measured: { minF1: 0 },
    })
    await expect(gate(blind, blind, { task: 'tag', cases })).rejects.toThrow(/no span/)
    await expect(gate(model, blind, { texts: cases, ...WIDEST })).rejects.toThrow(/scoreTokens/)
  })
})

describe('classify', () => {
  const cases = ['A delight.', 'A dull, long film.', 'Not bad, in parts.', 'I have seen worse.', ...SENTENCES]

  test('int8 passes as 8-bit', () => expectInt8Passes('classify', { cases }))

  test('a graph that ends in Softmax is the same model, and shows the whole fall of a class', async () => {
    const model = await exportedModel('classify')
    const softmax = endingWith(model, [['Softmax']])
    expect((await gate(model, softmax, { cases })).measured.maxError).toBeLessThan(1e-5)
    const flat = await gate(softmax, endingWith(model, [['Mul', 0.05], ['Softmax']]), { cases })
    expect(flat.pass).toBe(false)
    expect(flat.measured.maxError).toBeGreaterThan(0.39)
  })

  test('a multi-label classifier whose every logit is 10 lower is red', async () => {
    const model = await exportedModel('classify')
    const files = { 'config.json': (config) => ({ ...config, problem_type: 'multi_label_classification' }) }
    const [sound, lower] = [0, 10].map((shift) => endingWith(model, [['Sub', shift]], files))
    const { pass, measured } = await gate(sound, lower, { cases, ...WIDEST })
    expect(pass).toBe(false)
    expect(measured.maxError).toBeGreaterThan(0.9)
  })

  test('an image model that always names a class outside the options is red', async ({ skip }) => {
    skip(...without('skimage'))
    const model = await exportedModel('image')
    const { id2label } = JSON.parse(readFileSync(join(dirname(model), 'config.json'), 'utf8'))
    const bias = Object.values(id2label).map((label) => (label === 'envelope' ? 50 : 0))
    const folder = scratch()
    writePhotographs(folder, 4)
    const options = { cases: folder, options: ['espresso', 'Egyptian cat', 'moped'], ...WIDEST }
    expect((await gate(model, endingWith(model, [['Add', 0]]), options)).pass).toBe(true)
    const result = await gate(model, endingWith(model, [['Add', bias]]), options)
    expect(checksWith('failed', result).join()).toMatch(/envelope/)
  })
})

describe('a decoder with a cache', () => {
  const texts = [readFileSync(join(ROOT, 'examples', 'hub', 'texts.txt'), 'utf8').slice(0, 200)]
  const decoder = async (form: 'fp32' | 'int8', decoding: 'one-pass' | 'token-by-token') =>
    onnx({ model: await exportedModel('decoder', form), decoding, threads: 1 })
  const forced = { texts, limits: { preset: 'port' } }

  test('gives what PyTorch does, token by token', async () => {
    const reference = python.transformers({ model: REPOSITORIES.decoder })
    const result = await gate(reference, await decoder('fp32', 'token-by-token'), forced)
    expect(checksWith('failed', result)).toEqual([])
    expect(result.notes.join()).toMatch(/token by token/)
  })

  test('differs from one pass in dynamic int8, and not in fp32', async () => {
    const [exact, rounded] = [
      await gate(await decoder('fp32', 'one-pass'), await decoder('fp32', 'token-by-token'), forced),
      await gate(await decoder('int8', 'one-pass'), await decoder('int8', 'token-by-token'), forced),
    ]
    expect([exact.pass, rounded.pass]).toEqual([true, false])
    expect(rounded.notes.join()).toMatch(/in one pass/)
  })
})
