export const CONFIG = `import { defineConfig } from 'vitest/config'
import { modelGates } from 'vitest-model-gates/plugin'

export default defineConfig({ plugins: [modelGates()] })
`

/** A first gate on a real runtime. It needs no download. */
export function probeGate(runtime: string): string {
  const [backend, sides] =
    runtime === 'node-llama-cpp'
      ? [
          'llamaCpp',
          `  reference: llamaCpp({ model: probe.gguf }),
  candidate: llamaCpp({ model: probe.gguf, batchSize: 16 }),
  cases: probe.cases,`,
        ]
      : [
          'onnx',
          `  reference: onnx({
    model: probe.onnx,
    tokenizer: probe.tokenizer,
    sessionOptions: { graphOptimizationLevel: 'disabled' },
  }),
  candidate: onnx({ model: probe.onnx, tokenizer: probe.tokenizer }),
  texts: probe.texts,
  limits: { maxError: 0.02 },`,
        ]
  return `import { describeBackendAgreement, ${backend}, probeModel } from 'vitest-model-gates'

// The probe is a tiny generated model. Put your own two models and cases in its place.
const probe = await probeModel()

describeBackendAgreement('a change of settings keeps decisions', {
${sides}
})
`
}

/** A first gate for a project with no runtime installed. */
export const PLAIN_GATE = `import { defineBackend, describeBackendAgreement } from 'vitest-model-gates'

// A toy model that counts shared words, at two precisions. Put your own in its place,
// or install a runtime and use onnx({ model }) or llamaCpp({ model }).
function wordCounter(name: string, round: (value: number) => number) {
  return defineBackend({
    name,
    open: () => ({
      classify({ state, options }) {
        const words = String(state).split(' ')
        const weights = options.map(({ label }) => Math.exp(words.filter((word) => label.split(' ').includes(word)).length))
        const total = weights.reduce((sum, weight) => sum + weight)
        return weights.map((weight) => round(weight / total))
      },
    }),
  })
}

const options = { billing: 'invoice charge refund', shipping: 'parcel delivery courier' }

describeBackendAgreement('8 bits keep decisions', {
  reference: wordCounter('float', (value) => value),
  candidate: wordCounter('8 bits', (value) => Math.round(value * 255) / 255),
  cases: [
    { suite: 'routing', index: 0, state: 'please refund this charge', options, expected: 'billing' },
    { suite: 'routing', index: 1, state: 'the courier lost my parcel', options, expected: 'shipping' },
  ],
})
`
