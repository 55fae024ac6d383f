import { expect, test } from 'vitest'
import * as core from '../../../src/core.ts'
import * as main from '../../../src/index.ts'
import * as plugin from '../../../src/plugin/index.ts'
import { typeErrors } from '../../support/types.ts'

const words = (text: string) => text.trim().split(/\s+/).sort()

// A name may be added here, and never removed.
const CORE = words(`
  DoesNotFitError GateInputError
  compareChoice compareProbability compareSpeed compareTensors compareGenerationOutputs compareImages compareRoundTrip
  compareEmbeddings compareRankings compareSpans compareDetections compareTranscripts compareReplies
  diffModels explainDisagreement repairModel chooseCandidate
  runBackendAgreement runSharedDocument runCompression runLongContextRecall runBackendContract compareGenerations calibrate
  defineBackend onnx transformersJs llamaCpp llamaServer python openaiCompatible recorded approved probeModel question
  planes baselineCodec commandCodec readModel readTensorBytes readTensors
`)
const WITH_VITEST = words(`
  test describeBackendAgreement describeSharedDocument describeCompression describeLongContextRecall describeBackendContract
`)

test('the entry points export what is promised, and no more', () => {
  expect(Object.keys(core).sort()).toEqual(CORE)
  expect(Object.keys(main).sort()).toEqual([...CORE, ...WITH_VITEST].sort())
  expect(Object.keys(plugin)).toEqual(['modelGates'])
})

test('the types take every shape and reading, and refuse a limit of the other matcher', async () => {
  const uses = `
import { type InferenceSession, Tensor } from 'onnxruntime-node'
import { expect, expectTypeOf } from 'vitest'
import { calibrate, compareProbability, defineBackend, describeBackendAgreement, type Device, test } from 'vitest-model-gates'

declare const outputs: InferenceSession.ReturnType
expectTypeOf(expect(1).toAgreeOnChoice([0.9, 0.1], { tieMargin: 0.1, maxFlipRate: 0.1 })).toBeVoid()
expectTypeOf(expect(Promise.resolve(1)).resolves.toAgreeOnChoice({ a: 1, b: 0 })).toEqualTypeOf<Promise<void>>()
expect(1).toAgreeOnChoice(new Float32Array(4), { activation: 'softmax', dims: [2, 2] })
expect(1).toAgreeOnChoice(new Tensor('float32', [1, 0], [1, 2]))
expect(1).toAgreeOnChoice(outputs)
expect(1).toBeWithinProbability(new Map([['a', 1]]), 0.03)
expect(1).toBeWithinProbability([[{ label: 'a', score: 1 }]], { maxError: false, maxMeanKl: 0.1 })
expect(1).toBeWithinProbability({ one: { noul: 1 }, two: { type: 'noul', value: 1 }, three: { probabilities: [1, 0] } })
// @ts-expect-error
expect(1).toAgreeOnChoice([1, 0], { maxError: 0.1 })
// @ts-expect-error
expect(1).toBeWithinProbability([1, 0], { tieMargin: 0.1 })
// @ts-expect-error
expect(1).toBeWithinProbability('text')
expectTypeOf(expect(() => 1).toBeNoSlowerThan(() => 1, { maxRatio: 2 })).toEqualTypeOf<Promise<void>>()

const listener = await defineBackend({ name: 'ear', open: () => ({ transcribe: (path) => path.trim() }) }).open(null!)
expectTypeOf(await listener.transcribe!('a.wav')).toBeString()

const verdict = compareProbability([1, 0], [1, 0])
if (verdict.compared) expectTypeOf(verdict.maxError).toBeNumber()

const side = defineBackend({ name: 'mine', open: () => ({ classify: ({ options }) => options.map(() => 0.5) }) })
const cases = [{ state: 'x', options: [['a', null], ['b', 'bee']] }, { state: {}, options: { a: null, b: 'bee' } }]
describeBackendAgreement('gate', { reference: side, candidate: side, cases, limits: await calibrate({ reference: side, cases }) })
// @ts-expect-error
describeBackendAgreement('gate', { reference: side, candidate: 'model.onnx', cases })
test('fixtures', ({ gpu }) => void expectTypeOf(gpu).toEqualTypeOf<Device>())
`
  expect(await typeErrors(uses)).toBe('')
})
