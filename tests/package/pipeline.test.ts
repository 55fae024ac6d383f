// .ci/check-runtimes runs this in fresh projects.
import { describeBackendAgreement, onnx, transformersJs } from 'vitest-model-gates'

const model = 'Xenova/all-MiniLM-L6-v2'
const pooling = process.env.POOLING ?? 'mean'
const sides = [
  onnx({ model: `hf:${model}/onnx/model.onnx`, threads: 1 }),
  transformersJs({
    model,
    task: 'feature-extraction',
    dtype: 'fp32',
    callOptions: { pooling, normalize: true },
    threads: 1,
  }),
]
// The candidate opens first.
const [candidate, reference] = process.env.PIPELINE_FIRST ? sides.toReversed() : sides

describeBackendAgreement('the pipeline against onnx()', {
  task: 'embed',
  reference,
  candidate,
  cases: ['The parcel came on Monday.', 'I cannot sign in.', 'Where is the meeting?'],
  limits: { minCosine: 0.99999 },
})
