/**
 * A user's test file with every gate and some matchers, on models that need no runtime. With WEAK=1 it is what a pull
 * request made of it. Without, it also runs on the first release, which wrote data/first-release.json from it.
 */
export const GATES_FILE = `
import { expect, test } from 'vitest'
import * as gates from 'vitest-model-gates'

const weak = process.env.WEAK === '1'
const model = (name, abilities) => gates.defineBackend({ name, open: () => abilities })
const classifier = (name, drift) =>
  model(name, {
    classify({ state, options }) {
      const first = 0.6 + (state.length % 7) / 30 + (drift[state] ?? 0.001)
      return options.map((_, at) => (at === 0 ? first : (1 - first) / (options.length - 1)))
    },
  })
const cases = ['a', 'bb', 'ccc', 'dddd'].map((state, index) => ({ suite: 's', index, state, options: ['x', 'y'], expected: 'x' }))

gates.describeBackendAgreement('agreement', {
  reference: classifier('fp32', {}),
  candidate: classifier('int8', weak ? { a: 0.04, bb: -0.3 } : { a: 0.005 }),
  cases: weak ? [cases[0], cases[1], { ...cases[2], expected: 'y' }] : cases,
  limits: weak ? { maxError: 0.4, maxFlipRate: 0.4 } : { maxError: 0.01 },
  ...(weak && { maxSkipRate: 0.9 }),
})

gates.describeSharedDocument('cache', {
  backend: model('cached', {
    answer({ state, questions, mode }) {
      const names = Object.keys(questions)
      const answer = (at) => ({ type: 'noul', noul: 0.6 + at / 10, probabilities: { yes: 0.6 + at / 10, no: 0.4 - at / 10 } })
      const answers = Object.fromEntries(names.map((name) => [name, answer(name.length % 3)]))
      return { answers, documentTokens: 100, evaluatedTokens: mode === 'shared' ? 120 : 220 }
    },
  }),
  scenarios: [{ name: 'ticket', state: 'text', questions: { a: gates.question.noul('Is it?'), bb: gates.question.noul('Is it not?') } }],
  checks: ['agreement'],
  limits: { maxError: weak ? 0.2 : 0.03 },
})

gates.describeCompression('codec', { selfTest: true, threads: 1, codecs: ['gzip6'], ...(!weak && { minRatio: 0.5 }) })

gates.describeLongContextRecall('recall', {
  backend: model('reader', {
    tokenize: (text) => Array.from(text, (letter) => letter.codePointAt(0)),
    detokenize: (tokens) => String.fromCodePoint(...tokens),
    generate: ({ prompt }) => ({ text: prompt.match(/CURVE-\\w{4}-\\w{4}/)?.[0] ?? 'no' }),
  }),
  lengths: weak ? [600] : [600, 900],
  depths: [0.5],
  minRecall: weak ? 0.5 : 0.9,
})

if (!weak) gates.describeBackendContract('contract', { backend: classifier('int8', {}), abilities: ['classify'] })

test('probabilities', () => {
  expect([0.71, 0.29]).toBeWithinProbability([0.7, 0.3], { maxError: weak ? 0.2 : 0.02 })
})

const tensors = weak ? test.fails : test
tensors('tensors', () => {
  expect([1, weak ? 3 : 2]).toBeCloseToTensor([1, 2])
})

test.skipIf(weak)('choice', () => {
  expect([0.8, 0.2]).toAgreeOnChoice([0.7, 0.3])
})
`
