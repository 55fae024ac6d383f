// How long int8 MiniLM takes to gate in headless Chromium. The time is the clock's, since the browser does the work.
import { figure } from '../dist/base/view.js'
import { explainDisagreement, onnx, runBackendAgreement } from '../dist/core.js'
import { print } from './measure.ts'

Object.assign(process.env, { GPU_TEST: '1', GPU_DEVICE: 'software' })
const model = 'hf:Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx'
const gate = (entry: string, gpu: boolean) => ({
  task: 'embed' as const,
  reference: onnx({ model, threads: 1 }),
  candidate: onnx({ model, browser: { entry } }),
  cases: ['A cat sleeps.', 'Reset my password'],
  limits: { minCosine: 0.99 },
  gpu,
})
const verdict = async (entry: string, gpu: boolean): Promise<string> => {
  const { pass, measured } = await runBackendAgreement(gate(entry, gpu))
  return `${pass ? 'green' : 'red'}, lowest cosine ${figure(measured.minCosine!)}`
}

const runs: Record<string, () => Promise<string>> = {
  WASM: () => verdict('onnxruntime-web', false),
  'WebGPU, default import': () => verdict('onnxruntime-web', true),
  'WebGPU, /webgpu': () => verdict('onnxruntime-web/webgpu', true),
  'explain, default import': async () => (await explainDisagreement(gate('onnxruntime-web', true))).causes[0]!.where,
}
const rows: string[][] = []
for (const [name, run] of Object.entries(runs)) {
  const start = performance.now()
  const found = await run()
  rows.push([name, figure((performance.now() - start) / 1000), found])
}
print(['int8 MiniLM, 2 texts, SwiftShader', 'seconds', 'result'], rows)
