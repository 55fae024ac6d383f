import { beforeEach, test, vi } from 'vitest'
import * as core from '../../../src/core.ts'
import { backend, echo, pair, seededCases, seededClassifier, shift } from '../../support/classifiers.ts'
import { scratch } from '../../support/project.ts'
import { FAULTS, resetCalls } from '../gates/contract/faults.ts'
import { samples, toy } from '../gates/contract/toy-model.ts'
import { copyValues, scripted as reader, seesLast } from '../gates/recall/scripted.ts'
import { changingShared, drifting, scenario, scripted } from '../gates/shared-document/scripted.ts'
import { expectGolden } from './golden.ts'

const withEnv = (name: string, value: string, run: () => unknown) => async () => {
  vi.stubEnv(name, value)
  try {
    return await run()
  } finally {
    vi.unstubAllEnvs()
  }
}
const withFaults = (run: () => unknown) => withEnv('MODEL_GATES_FAULTS', '1', run)
const only = (field: string, run: () => any) => async () => ({ [field]: (await run())[field] })
const said = (run: () => any) => async () => {
  const { pass, checks } = await run()
  return [`pass: ${pass}`, ...checks.map(({ name, status, message }) => `[${status}] ${name}: ${message}`)].join('\n')
}
const red = (run: () => any) =>
  said(async () => {
    const { pass, checks } = await run()
    return { pass, checks: checks.filter(({ status }) => status === 'failed').slice(0, 2) }
  })
const raise = (error: Error) => () => {
  throw error
}

const reference = seededClassifier('reference')
const drifted = seededClassifier('drifted', (row, state) => shift(row, state === 'case 4' ? 0.5 : 0.03))
const agree = (more: any) => () =>
  core.runBackendAgreement({ reference, candidate: seededClassifier('candidate'), cases: seededCases(6), ...more })
const echoing = (cases: unknown[], more = {}) =>
  agree({ reference: echo('reference'), candidate: echo('candidate'), cases, ...more })
const refusing = (count: number) =>
  seededClassifier('short', (row, state: any) =>
    state.slice(5) < count ? raise(new core.DoesNotFitError('9 tokens'))() : row,
  )
const batching = (classifyBatch: any) => backend('batching', { classify: () => [0.5, 0.3, 0.2], classifyBatch })

// prettier-ignore
test('agreement on cases', () => expectGolden('agreement-cases', {
  'a sound candidate': agree({ batchSize: 4 }),
  'a drifting candidate': agree({ candidate: drifted }),
  'a lifted flip rate': agree({ candidate: drifted, limits: { maxFlipRate: false, maxError: 0.6 } }),
  'a lifted error': agree({ candidate: drifted, limits: { maxFlipRate: 0.5, maxError: false } }),
  'an error of 1': said(agree({ candidate: drifted, limits: { maxError: 1 } })),
  'limits of 1': said(echoing([pair([1, 0], [0, 1])], { limits: { maxError: 1, maxFlipRate: 1 } })),
  'a broken candidate': echoing([pair([0.9, 0.1], [NaN, 1]), pair([0.9, 0.1], [0.8, 0.2])]),
  'every kind of broken output': said(echoing([[1], { a: 0.5, c: 0.5 }, [[1, 0], [1, 0]], null, ['1', 0], [2, -1]].map((one) => pair([1, 0], one)))),
  'logits': said(echoing([pair([2, 1], [1, 2])], { activation: 'softmax' })),
  'sigmoid': said(echoing([pair([2, 1], [2, -1])], { activation: 'sigmoid' })),
  'some skipped': agree({ candidate: refusing(2) }),
  'too many skipped': said(agree({ candidate: refusing(12), cases: seededCases(14) })),
  'all skipped': agree({ maxOptions: 2, cases: seededCases(2) }),
  'a batch that differs': red(agree({ reference: batching(undefined), candidate: batching((inputs) => inputs.map(() => [0.3, 0.5, 0.2])), batchSize: 2 })),
  'a batch that is short': red(agree({ reference: batching(undefined), candidate: batching(() => []), batchSize: 3 })),
  'a batch that does not fit': red(agree({ reference: batching(undefined), candidate: batching(raise(new core.DoesNotFitError('wide'))), batchSize: 6 })),
  'no batch': red(agree({ cases: seededCases(1), batchSize: 2 })),
  'a candidate that throws': agree({ candidate: backend('lost', { classify: raise(new Error('lost')) }) }),
  'a candidate that does not open': red(agree({ candidate: { name: 'shut', open: raise(new Error('no weights')) } })),
  'another device': red(agree({ requireDevice: /H100/ })),
  'a GPU gate without the opt-in': withEnv('GPU_TEST', '', said(agree({ gpu: true }))),
  'a part': withEnv('MODEL_GATES_SHARD', '2/2', agree({ candidate: drifted, batchSize: 2, cases: seededCases(4) })),
  'a part with a broken case': withEnv('MODEL_GATES_SHARD', '1/2', only('shard', echoing([pair([0.9, 0.1], [NaN, 1]), pair([1, 0]), pair([0.9, 0.1], [1, 0])]))),
  'planted faults': withFaults(only('strength', agree({}))),
  'planted faults under wide limits': withFaults(only('strength', agree({ limits: { maxError: 0.5 }, cases: seededCases(1) }))),
  'planted faults in independent values': withFaults(only('strength', echoing([pair([0.83, 0.77]), pair([0.12, 0.64])], { independent: true }))),
  'a reference that throws': agree({ reference: backend('lost', { classify: raise(new Error('lost')) }) }),
  'a reference that does not open': agree({ reference: { name: 'shut', open: raise(new Error('no weights')) } }),
  'a broken reference': echoing([pair([NaN, 1], [1, 0])]),
  'a reference with other labels': echoing([pair({ a: 0.5, c: 0.5 }, [1, 0])]),
  'a candidate that is misused': agree({ candidate: backend('picky', { classify: raise(new core.GateInputError('give labels')) }) }),
  'a missing ability': agree({ candidate: backend('idle', {}) }),
  'no classifyBatch': agree({ candidate: batching(undefined), batchSize: 2 }),
  'an unseen image': agree({ cases: [{ state: { text: 'x', images: ['a.png'] }, options: ['a', 'b'] }] }),
  'a recording and a latency limit': agree({ reference: backend('old', { classify: () => [0.5, 0.3, 0.2], replayed: true }), maxLatencyRatio: 1 }),
  'a bad row': agree({ cases: [{ state: 'x' }] }),
  'a row twice': agree({ cases: [...seededCases(1), ...seededCases(1)] }),
  'no input': agree({ cases: undefined }),
  'both inputs': agree({ texts: ['a'] }),
  'an option of texts': agree({ fromPosition: 1 }),
  'a lone latencyBudget': agree({ latencyBudget: 1 }),
  'a batch of 1': agree({ batchSize: 1 }),
  'a bad activation': agree({ activation: 'relu' }),
  'a contradictory reading': agree({ activation: 'softmax', independent: true }),
  'an unknown option': agree({ limit: {} }),
  'an unknown limit': agree({ limits: { maxEror: 1 } }),
  'lifted limits': agree({ limits: { maxFlipRate: false, maxError: false } }),
  'a calibration with no limits': agree({ limits: { kind: 'calibration', format_version: 1, limits: null } }),
}))

const logitsAfter = (token: number, width = 26) =>
  Float32Array.from({ length: width }, (_, next) => (next === (token + 1) % 26 ? 3 : Math.sin(next * token)))
const alphabet: core.Abilities = {
  tokenize: (text) => Array.from(text, (letter) => letter.charCodeAt(0) - 97),
  detokenize: (tokens) => String.fromCharCode(...tokens.map((token) => token + 97)),
  scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token)),
}
const texts = { start: 'abcde', 7: 'xyz' }
const force = (changes: core.Abilities, more = {}) =>
  agree({
    reference: backend('reference', alphabet),
    candidate: backend('candidate', { ...alphabet, ...changes }),
    cases: undefined,
    texts,
    limits: { maxError: false, maxMeanKl: 0.001 },
    ...more,
  })

// prettier-ignore
test('agreement on texts', () => expectGolden('agreement-texts', {
  'a sound candidate': force({}),
  'a wrong position': force({ scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token === 3 ? 16 : token)) }),
  'a short text': said(force({}, { fromPosition: 3 })),
  'token lists': said(force({}, { texts: [[0, 1, 2]] })),
  'NaN': said(force({ scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token).fill(NaN, 0, Number(token === 1))) })),
  'no rows of logits': said(force({ scoreTokens: (tokens) => tokens.map(() => [[1]]) as any })),
  'too few rows': said(force({ scoreTokens: (tokens) => tokens.slice(0, -1).map((token) => logitsAfter(token)) })),
  'too many rows': said(force({ scoreTokens: (tokens) => [...tokens, 0].map((token) => logitsAfter(token)) })),
  'a larger vocabulary': said(force({ scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token, 30)) })),
  'another vocabulary': said(force({ detokenize: (tokens) => String.fromCharCode(...tokens.map((token) => token + 65)) })),
  'other tokens': said(force({ tokenize: (text) => [0, ...Array.from(text, (letter) => letter.charCodeAt(0) - 97)] })),
  'other tokens, and no spelling': said(force({ tokenize: () => [1], detokenize: undefined })),
  'a text that does not fit': said(force({ scoreTokens: raise(new core.DoesNotFitError('long')) })),
  'a candidate that throws': red(force({ scoreTokens: raise(new Error('lost')) })),
  'a part': withEnv('MODEL_GATES_SHARD', '1/2', only('shard', force({ tokenize: () => [1] }))),
  'planted faults': withFaults(only('strength', force({}, { limits: { maxError: false } }))),
  'a reference with too few rows': force({}, { reference: backend('reference', { ...alphabet, scoreTokens: () => [] }) }),
  'a reference with NaN': force({}, { reference: backend('reference', { ...alphabet, scoreTokens: () => [logitsAfter(NaN)] }) }),
  'no limits': force({}, { limits: undefined }),
  'an option of cases': force({}, { batchSize: 2 }),
  'an empty text': force({}, { texts: [''] }),
}))

const calibrating = (more: any) => () => core.calibrate({ reference, cases: seededCases(12), ...more })
const noisy = (amount: number) => seededClassifier(`noise of ${amount}`, (row) => shift(row, amount))

// prettier-ignore
test('calibration', () => expectGolden('calibration', {
  'no noise': calibrating({}),
  'variations and candidates': calibrating({ reference: { ...reference, variations: () => ({ other: noisy(0.001) }) }, candidates: [noisy(0.002)] }),
  'an overlap': calibrating({ candidates: [noisy(0.3)] }),
  'one case': only('faults', calibrating({ cases: seededCases(1) })),
  'texts': calibrating({ reference: backend('alphabet', alphabet), cases: undefined, texts }),
  'a broken candidate': calibrating({ candidates: [seededClassifier('broken', () => [NaN, 0, 1])], cases: seededCases(2) }),
  'a candidate that skips': calibrating({ candidates: [refusing(2)], cases: seededCases(3) }),
  'no input': calibrating({ cases: undefined }),
  'an option of the gate': calibrating({ batchSize: 2 }),
}))

const share =
  (backend: any, more = {}) =>
  () =>
    core.runSharedDocument({ backend, scenarios: [scenario], ...more })
const quickly = (backend: any, more = {}) => said(share(backend, { checks: ['agreement'], ...more }))
const sayingSales = (reply: any) => (reply.answers.team.choice = 'sales')
const byDocument = scripted({
  first: ({ state }, { instructions }) => (state === scenario.state ? 0.83 : 0.21) - instructions.length / 50,
})

// prettier-ignore
test('shared document', () => expectGolden('shared-document', {
  'a sound backend': share(byDocument),
  'drift': share(drifting({ noul: -0.4, score: 0.04 }), { checks: ['agreement', 'reuse'] }),
  'limits by type': quickly(drifting({ noul: 0.02, choice: 0.02, score: 0.04 }), { limits: { noul: { maxError: 0.01 }, choice: { maxMeanKl: 0 } } }),
  'a characterisation bound': quickly(drifting({ score: 0.0428 }), { limits: { score: { characterisation: 0.05 } } }),
  'a near-tie': quickly(drifting({ choice: 0.02 }, 0.49), { limits: { tieMargin: 0.02 } }),
  'expected answers': quickly(scripted(), { scenarios: [{ ...scenario, expected: { refund: false, team: 'sales', urgency: { atLeast: 0.5 } } }] }),
  'a name that changes the answer': red(share(scripted({ first: (_request, _question, name) => 0.6 + name.length / 1000 }))),
  'NaN': quickly(changingShared(({ answers }) => (answers.team.probabilities.billing = NaN))),
  'missing and extra answers': quickly(changingShared(({ answers }) => ((answers.other = answers.team), delete answers.team))),
  'another type, and no answer': quickly(changingShared(({ answers }) => ((answers.refund = answers.team), (answers.urgency = 3)))),
  'other options': quickly(changingShared(({ answers }) => (delete answers.team.probabilities.sales, (answers.urgency.probabilities = [1])))),
  'no option and no score': quickly(changingShared(({ answers }) => ((answers.team.choice = 'x'), (answers.urgency.score = null)))),
  'no legend': quickly(changingShared(({ answers }) => delete answers.urgency.legend)),
  'another legend': quickly(changingShared(({ answers }) => (answers.urgency.legend = {}))),
  'a choice against its probabilities': quickly(changingShared(sayingSales)),
  'a choice against its probabilities, both ways': quickly(scripted({ change: sayingSales })),
  'a score against its probabilities': quickly(changingShared(({ answers }) => (answers.urgency.score += 1))),
  'a cache that never hits': red(share(changingShared((reply) => (reply.evaluatedTokens = 318)))),
  'scenarios that do not run': share(scripted(), { scenarios: ['long', 'image'], checks: ['agreement'] }),
  'planted faults': withFaults(only('strength', share(byDocument))),
  'a broken reference': quickly(scripted({ first: ({ mode }) => (mode === 'shared' ? 0.8 : NaN) })),
  'lifted limits': quickly(scripted(), { limits: { maxError: false, maxFlipRate: false } }),
  'limits of 1': quickly(drifting({ noul: -0.7 }), { limits: { maxError: 1, maxFlipRate: 1 } }),
  'no limit on a score': quickly(scripted(), { limits: { maxError: false } }),
  'a tight characterisation': quickly(scripted(), { limits: { characterisation: 0.01 } }),
  'a flip rate on a score': quickly(scripted(), { limits: { score: { maxFlipRate: 0 } } }),
}))

beforeEach(resetCalls)

const climb =
  (abilities: any, more = {}) =>
  () =>
    core.runBackendContract({ backend: backend('toy', abilities), samples, ...more })

// prettier-ignore
test('contract', () => expectGolden('contract', {
  'a sound backend': said(climb(toy)),
  'a promised ability': climb({ embed: toy.embed }, { abilities: ['embed', 'run'] }),
  'no outputs': red(climb({ tokenize: toy.tokenize })),
  'an unknown ability': climb(toy, { abilities: ['chant'] }),
  ...Object.fromEntries(FAULTS.map(([rung, , fault], at) => [`${at + 1}. ${rung}`, red(climb({ ...toy, ...fault }))])),
}))

const halve = (name: string, decompress = (frame: Uint8Array) => frame.slice()) => ({
  name,
  compress: (bytes: Uint8Array) => bytes.slice(),
  decompress,
})
const compress =
  (codecs: any[], more = {}) =>
  () =>
    core.runCompression({ selfTest: true, threads: 1, codecs, ...more })

// prettier-ignore
test('compression', () => expectGolden('compression', {
  'sound and unsound codecs': compress(['planes', halve('copy'), halve('lossy', (frame) => frame.slice(1))]),
  'under a ratio': said(compress(['planes'], { minRatio: 9 })),
  'planted faults': withFaults(only('strength', compress(['planes']))),
  'a codec named pass': compress([halve('pass')]),
  'a codec named strength': only('strength', compress([halve('strength')])),
  'two of one name': compress(['planes', 'planes']),
}))

const recall =
  (backend: any, more = {}) =>
  () =>
    core.runLongContextRecall({ backend, lengths: [600], depths: [0, 1], shortLength: 256, ...more })

// prettier-ignore
test('recall', () => expectGolden('recall', {
  'a sound model': recall(reader()),
  'a dropped front': said(recall(seesLast(300))),
  'a context that is too small': said(recall(reader(copyValues, { contextSize: 400 } as any))),
  'only measured': said(recall(seesLast(300), { minRecall: false })),
  'a recall of 0': said(recall(seesLast(300), { minRecall: 0 })),
  'planted faults': withFaults(only('strength', recall(reader()))),
}))

test('recorded generations', () => {
  const row = (backend: string, index: number, text: string) =>
    JSON.stringify({ backend, phase: 'timed', run_idx: 0, batch_id: 0, example_index: index, generated_text: text })
  const compare =
    (rows: string[], more = {}) =>
    () => {
      const generations = `${scratch({ 'rows.jsonl': rows.join('\n') })}/rows.jsonl`
      return core.compareGenerations({ generations, backendA: 'a', backendB: 'b', ...more })
    }
  const differing = [row('a', 0, 'yes'), row('b', 0, 'yes'), row('a', 1, 'a cat'), row('b', 1, 'a cot')]
  return expectGolden('recorded-generations', {
    'a trailing space': compare([row('a', 0, 'yes'), row('b', 0, 'yes '), row('a', 1, ''), row('b', 1, '')]),
    'other text': compare(differing),
    'a rate of 0': compare(differing, { minMatchRate: 0 }),
    'a rate of 0, and a lone row': compare([...differing, row('a', 2, 'x')], { minMatchRate: 0 }),
  })
})
