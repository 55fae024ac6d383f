import { expect, test } from 'vitest'
import { compareTranscripts } from '../../../../src/core.ts'

test.for([
  ['Ten of Spades.', ' ten of spades'],
  ['¿Qué tal? «Bien», gracias…', 'qué tal bien gracias'],
  ['Don’t — stop', "don't stop"],
  ['caf\u00e9', 'cafe\u0301'],
  ['ΟΔΟΣ', 'οδος'],
  ['你好，世界。', '你好世界'],
  ['नमस्ते दुनिया।', 'नमस्ते दुनिया'],
  ['مرحبا، كيف؟', 'مرحبا كيف'],
  ['It costs 5.', 'it costs 5'],
  ['one,two', 'one two'],
])('%s is %s, and the fold is noted', ([reference, candidate]) => {
  expect(compareTranscripts(candidate, reference)).toMatchObject({
    pass: true,
    notes: [expect.stringContaining('case or punctuation')],
  })
  expect(compareTranscripts(candidate, reference, { normalize: false }).pass).toBe(false)
})

test.for([
  ['-1.5', '15'],
  ['-5 degrees', '5 degrees'],
  ['−5', '5'],
  ['–5', '5'],
  ['1.5', '1 5'],
  ['1,5', '1.5'],
  ['take .5 mg', 'take 5 mg'],
  ['10:30', '10 30'],
  ['5%', '5'],
  ['$5', '€5'],
  ['5 - 3', '5 + 3'],
  ['6\'2"', '6 2'],
  ['x²', 'x2'],
  ['C#', 'C'],
  ["we're", 'were'],
  ['[music] hello', 'hello'],
  ['año', 'ano'],
  ['कम', 'काम'],
  ['ไม่', 'ไม้'],
  ['عَلَم', 'عِلْم'],
  ['がき', 'かき'],
  ['👍', '👎'],
])('%s is not %s', ([reference, candidate]) => {
  expect(compareTranscripts(candidate, reference)).toMatchObject({ pass: false, compared: true })
})

test("the rate is the corpus's, and a failure shows where the words part", () => {
  const reference = { long: 'She was a most amiable woman, and all who knew her said so.', short: 'Go.' }
  const verdict = compareTranscripts(
    { ...reference, long: 'She was a most in the abelms woman and all who knew her said so' },
    reference,
  )
  expect(verdict.measured.maxWordErrorRate).toBe(3 / 14)
  expect(verdict.message).toMatchInlineSnapshot(`
    "word error rate 0.215 exceeds 0 (maxWordErrorRate): 3 edits to 14 words, in 1 of 2 cases

      case  edits  reference                                           candidate
      long  3      …a most amiable woman and all who knew her said so  …a most in the abelms woman and all who knew her …

      Nearest limit that passes: maxWordErrorRate 0.22"
  `)
})

test('silence is a transcript, but silence alone checks nothing', () => {
  expect(compareTranscripts(['', 'go'], ['', 'go']).pass).toBe(true)
  expect(compareTranscripts(['thank you', 'go'], ['', 'go']).measured.maxWordErrorRate).toBe(2)
  expect(() => compareTranscripts(['', '.'], ['', '...'])).toThrow('hears no word in any case')
})

test('the character rate suits a script without spaces', () => {
  expect(compareTranscripts('今天天气很坏', '今天天气很好').measured).toEqual({
    maxWordErrorRate: 1,
    maxCharacterErrorRate: 1 / 6,
  })
})

test("a pipeline's { text } is one transcript, and a case named text is not dropped", () => {
  expect(compareTranscripts({ text: ' Go.' }, 'go').pass).toBe(true)
  expect(compareTranscripts({ text: 'go', other: 'left' }, { text: 'go', other: 'right' }).pass).toBe(false)
})
