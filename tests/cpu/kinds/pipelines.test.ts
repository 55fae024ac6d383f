// Each output has the shape that a pipeline of Transformers.js gives.
import { describe, expect, test } from 'vitest'
import { defineBackend, runBackendAgreement } from '../../../src/core.ts'
import { compareChoice, compareProbability } from '../../../src/kinds/distribution/index.ts'
import { compareEmbeddings } from '../../../src/kinds/embedding/index.ts'
import { compareGenerationOutputs, kind as generation } from '../../../src/kinds/generation/index.ts'
import { compareRankings } from '../../../src/kinds/ranking/index.ts'
import { compareReplies, kind as reply } from '../../../src/kinds/reply/index.ts'
import { compareSpans } from '../../../src/kinds/spans/index.ts'
import { compareTranscripts } from '../../../src/kinds/transcript/index.ts'

const scored = (...pairs: [string, number][]) => pairs.map(([label, score]) => ({ label, score }))
const red = (said: string) => ({ pass: false, message: expect.stringContaining(said) })

describe('top_k', () => {
  const [yes, no] = [scored(['POSITIVE', 0.999]), scored(['NEGATIVE', 0.998])]

  test('is named where a top label alone cannot choose, or a batch of them looks like one distribution', () => {
    for (const output of [yes, [...yes, ...no], [...yes, ...no, ...yes]])
      expect(() => compareChoice(output, output.slice())).toThrow('top_k: null')
  })

  test('is named where the best few differ, and noted where they do not', () => {
    const best = scored(['cat', 0.6], ['dog', 0.2])
    expect(compareChoice(scored(['cat', 0.6], ['fox', 0.2]), best)).toMatchObject(red('top_k: null'))
    expect(compareProbability(no, yes)).toMatchObject(red('top_k: null'))
    for (const output of [best, yes])
      expect(compareProbability(structuredClone(output), output)).toMatchObject({
        pass: true,
        notes: [expect.stringContaining('top_k: null')],
      })
    const whole = scored(['cat', 0.6], ['dog', 0.4])
    expect(compareProbability(structuredClone(whole), whole).notes).toEqual([])
  })

  test('two inputs that traded their top labels are red, unless each label is its own yes or no', () => {
    const [traded, reference] = [
      [...no, ...yes],
      [...yes, ...no],
    ]
    expect(compareProbability(traded, reference)).toMatchObject(red('top_k: null'))
    expect(compareProbability(traded, reference, { independent: true }).pass).toBe(true)
  })

  test('leads the advice, which says what independent is for', () => {
    const advice = 'top_k: null. independent: true is only for one input of a multi-label model.'
    expect(compareProbability([...no, ...yes], [...yes, ...no])).toMatchObject(red(advice))
    expect(() => compareChoice([...no, ...yes], [...yes, ...no])).toThrow(advice)
  })

  test('null gives two classes with one name, which go by their rank', () => {
    const cranes = (first: number) => scored(['crane', first], ['crane', 0.9 - first], ['cat', 0.06], ['dog', 0.04])
    expect([0.6, 0.7].map((first) => compareProbability(cranes(first), cranes(0.6)).pass)).toEqual([true, false])
  })
})

test('a score that is always 1 checks nothing, and any other score of a lone label ranks', () => {
  const scores = (...values: number[]) => values.map((score) => ({ label: 'LABEL_0', score }))
  expect(() => compareProbability(scores(1), scores(1))).toThrow('a model with one label')
  expect(() => compareRankings(scores(1, 1), scores(1, 1))).toThrow('a model with one label')
  expect([scores(0.9, 0.1), scores(0.1, 0.9)].map((one) => compareRankings(one, [0.9, 0.1]).pass)).toEqual([
    true,
    false,
  ])
})

test('zero-shot scores go by their labels, alone or in a batch', () => {
  const output = (...labels: string[]) => ({ sequence: 'a text', labels, scores: [0.7, 0.3] })
  expect(compareProbability(output('a', 'b'), { b: 0.3, a: 0.7 }).pass).toBe(true)
  expect(compareChoice([output('a', 'b'), output('b', 'a')], [output('a', 'b'), output('a', 'b')])).toMatchObject(
    red('1 of 2 flipped'),
  )
  expect(compareChoice(output('a'), output('a', 'b'))).toMatchObject(red('has 1 label and 2 scores'))
})

describe('entities without bounds', () => {
  const groups = (...pairs: string[]) =>
    pairs.map((pair) => ({ entity_group: pair.slice(0, 3), score: 0.99, word: pair.slice(4) }))
  const reference = groups('PER Paris', 'LOC Paris', 'LOC Rome')

  test('go by their words, and those of one word in order, with a note', () => {
    expect(compareSpans(structuredClone(reference), reference)).toMatchObject({
      pass: true,
      notes: [expect.stringContaining('by their words')],
    })
    expect(compareSpans(groups('LOC Paris', 'PER Paris', 'LOC Rome'), reference).pass).toBe(false)
    expect(compareSpans(groups('PER Paris', 'LOC Paris', 'LOC Rom'), reference)).toMatchObject(red('LOC "Rome"'))
  })

  test("match Python's, which have both, and not spans with no word", () => {
    const placed = reference.map((one, at) => ({ ...one, start: 10 * at, end: 10 * at + 5 }))
    expect(compareSpans(reference, placed).pass).toBe(true)
    expect(compareSpans(reference, [{ label: 'PER', start: 0, end: 5 }])).toMatchObject(
      red('some spans have no bounds'),
    )
  })

  test('go by their place among the tokens, where they have one', () => {
    const at = (index: number) => [{ entity: 'B-LOC', score: 0.9, index, word: 'Rome' }]
    expect(compareSpans(at(4), at(4))).toMatchObject({ pass: true, notes: [] })
    expect(compareSpans(at(5), at(4))).toMatchObject(red('"Rome" at token 4'))
  })
})

test.for([
  [compareGenerationOutputs, generation],
  [compareReplies, reply],
] as const)('generated_text is read as a text, a chat or a batch', ([compare, kind]) => {
  const text = (generated_text: string) => [{ generated_text }]
  const chat = (content: string) => [
    {
      generated_text: [
        { role: 'user', content: 'Hi' },
        { role: 'assistant', content },
      ],
    },
  ]
  for (const shape of [text, chat]) {
    expect([compare(shape('yes'), 'yes').pass, compare(shape('no'), shape('yes')).pass]).toEqual([true, false])
    expect(compare([shape('a'), shape('b')], ['a', 'b']).pass).toBe(true)
    expect(compare([shape('a'), shape('c')], [shape('a'), shape('b')]).pass).toBe(false)
    expect(compare(shape('yes'), JSON.parse(JSON.stringify(kind.keep!(shape('yes'))))).pass).toBe(true)
  }
})

describe('vectors of bytes', () => {
  const packed = (flip = 0) => Uint8Array.from({ length: 48 }, (_, at) => ((at * 37 + 100) % 256) ^ flip)
  const signed = (bytes: Uint8Array) => Int8Array.from(bytes, (byte) => byte - 128)
  const tensor = (data: Uint8Array) => ({ type: 'uint8', dims: [1, 48], data })
  const listed = (bytes: Uint8Array) => [Array.from(bytes)]

  test.for([tensor, signed, listed])('that may be packed bits pass only when equal, until bytes says so', (form) => {
    expect(compareEmbeddings(form(packed()), form(packed())).pass).toBe(true)
    expect(compareEmbeddings(form(packed(3)), form(packed()))).toMatchObject(red("bytes: 'bits'"))
    const asBits = { pass: false, measured: { minCosine: 0.5 } }
    expect(compareEmbeddings(form(packed(3)), form(packed()), { bytes: 'bits' })).toMatchObject(asBits)
    const search = (flip: number) => ({ documents: form(packed(flip)), queries: form(packed(flip)) })
    expect(compareEmbeddings(search(3), search(0), { bytes: 'bits' })).toMatchObject(asBits)
    expect(compareEmbeddings(form(packed(1)), form(packed()), { bytes: 'numbers' }).pass).toBe(true)
  })

  test('are red in a gate too', async () => {
    const side = (flip: number) =>
      defineBackend({ name: `${flip}`, open: () => ({ embed: () => tensor(packed(flip)) }) })
    const result = await runBackendAgreement({ task: 'embed', reference: side(0), candidate: side(3), cases: ['a'] })
    expect(result.checks).toContainEqual(expect.objectContaining({ message: expect.stringContaining('packed bits') }))
  })

  test('of another sign are red, and floats are no bits', () => {
    expect(compareEmbeddings(signed(packed()), packed(), { bytes: 'bits' })).toMatchObject(red('has signed bytes'))
    expect(() => compareEmbeddings([0.5, 1], [0.5, 1], { bytes: 'bits' })).toThrow('holds no bytes')
  })

  test('that are plainly numbers are read so, and unsigned ones from their centre', () => {
    const numbers = (noise: number, size = 60) =>
      Uint8Array.from({ length: 96 }, (_, at) => 128 + Math.round(size * Math.sin(at)) + (at % 2 ? noise : -noise))
    expect(compareEmbeddings(signed(numbers(1)), signed(numbers(0)))).toMatchObject({
      pass: true,
      notes: [expect.stringContaining('read as numbers')],
    })
    expect(compareEmbeddings(numbers(1), numbers(0)).pass).toBe(true)
    expect(compareEmbeddings(numbers(4, 10), numbers(0, 10))).toMatchObject(red('the cosine is below'))
  })
})

describe("Whisper's chunks", () => {
  const heard = (...chunks: [string, number, number | null][]) => ({
    text: chunks.map(([text]) => text).join(' '),
    chunks: chunks.map(([text, ...timestamp]) => ({ text, timestamp })),
  })
  const reference = heard(['Hello', 0, 0.6], ['there', 0.6, 4])

  test('may move by maxTimeError', () => {
    expect(compareTranscripts(heard(['Hello', 0, 1.1], ['there', 1.1, null]), reference).pass).toBe(true)
    const moved = heard(['Hello', 0, 0.6], ['there', 0.6, 40])
    expect(compareTranscripts(moved, reference)).toMatchObject(red('maxTimeError 36'))
    expect(compareTranscripts(moved, reference, { maxTimeError: false }).pass).toBe(true)
  })

  test('a limit on times that nobody gave is noted, and checks nothing alone', () => {
    expect(compareTranscripts('a', 'a', { maxTimeError: 0.1 }).notes).toEqual([
      expect.stringContaining('no timestamps'),
    ])
    expect(() => compareTranscripts('a', 'b', { maxWordErrorRate: false })).toThrow('nothing was checked')
  })

  test('are red when lost or not times, and noted when cut otherwise', () => {
    for (const lost of ['Hello there', { text: 'Hello there', chunks: [] }])
      expect(compareTranscripts(lost, reference)).toMatchObject(red('has no timestamps'))
    expect(compareTranscripts(heard(['Hello there', 0, NaN]), reference)).toMatchObject(red('has chunks that are not'))
    expect(compareTranscripts(heard(['Hello there', 0, 4]), reference)).toMatchObject({
      pass: true,
      notes: [expect.stringContaining('times were not compared')],
    })
  })
})
