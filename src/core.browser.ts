// What `/core` is in a page: every name of core.ts, either working or saying what to use instead.
import { nodeOnly } from './base/node-only.ts'

export { DoesNotFitError, GateInputError } from './base/errors.ts'
export { compareSpeed } from './base/speed.ts'
export { compareDetections } from './kinds/detections/index.ts'
export { compareChoice, compareProbability } from './kinds/distribution/index.ts'
export { compareEmbeddings } from './kinds/embedding/index.ts'
export { compareGenerationOutputs } from './kinds/generation/index.ts'
export { compareRankings } from './kinds/ranking/index.ts'
export { compareReplies } from './kinds/reply/index.ts'
export { compareSpans } from './kinds/spans/index.ts'
export { compareTensors } from './kinds/tensor/index.ts'
export { compareTranscripts } from './kinds/transcript/index.ts'
export { compareImages } from './formats/image/in-page.ts'
export { defineBackend } from './backends/backend.ts'
export { question } from './backends/questions.ts'
export { planes } from './codecs/planes/index.ts'
export { compareRoundTrip } from './codecs/round-trip/compare.ts'

const IN_NODE = 'Call it in a test file that runs in Node.'
const OWN_RUNTIME = 'Run the model with its own runtime here, and give the outputs to a matcher.'
const IN_CHROMIUM = `${OWN_RUNTIME} Or, in a Node test, give it browser: true.`
const BASELINE = 'Use toMatchModelBaseline here.'
const OWN_CODEC = 'Use planes() or a codec of your own here.'

export const onnx = nodeOnly('onnx', IN_CHROMIUM)
export const transformersJs = nodeOnly('transformersJs', IN_CHROMIUM)
export const llamaCpp = nodeOnly('llamaCpp', OWN_RUNTIME)
export const llamaServer = nodeOnly('llamaServer', IN_NODE)
export const openaiCompatible = nodeOnly('openaiCompatible', IN_NODE)
export const probeModel = nodeOnly('probeModel', IN_NODE)
export const python = Object.assign(nodeOnly('python', IN_NODE), {
  transformers: nodeOnly('python.transformers', IN_NODE),
  coreml: nodeOnly('python.coreml', IN_NODE),
})
export const approved = nodeOnly('approved', BASELINE)
export const recorded = nodeOnly('recorded', BASELINE)

export const baselineCodec = nodeOnly('baselineCodec', OWN_CODEC)
export const commandCodec = nodeOnly('commandCodec', OWN_CODEC)

export const readModel = nodeOnly('readModel', IN_NODE)
export const readTensorBytes = nodeOnly('readTensorBytes', IN_NODE)
export const readTensors = nodeOnly('readTensors', `${IN_NODE} ${BASELINE}`)
export const compareGenerations = nodeOnly('compareGenerations', 'Use compareGenerationOutputs here.')

export const runBackendAgreement = nodeOnly('runBackendAgreement', IN_NODE)
export const runBackendContract = nodeOnly('runBackendContract', IN_NODE)
export const runCompression = nodeOnly('runCompression', 'Use compareRoundTrip here.')
export const runLongContextRecall = nodeOnly('runLongContextRecall', IN_NODE)
export const runSharedDocument = nodeOnly('runSharedDocument', IN_NODE)

export const calibrate = nodeOnly('calibrate', IN_NODE)
export const chooseCandidate = nodeOnly('chooseCandidate', IN_NODE)
export const diffModels = nodeOnly('diffModels', IN_NODE)
export const explainDisagreement = nodeOnly('explainDisagreement', IN_NODE)
export const repairModel = nodeOnly('repairModel', IN_NODE)
