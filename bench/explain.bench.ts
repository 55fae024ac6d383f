// What it costs to explain and to repair int8 MiniLM, on one thread, and what the repair gives.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { figure } from '../dist/base/view.js'
import { explainDisagreement, onnx, repairModel, runBackendAgreement } from '../dist/core.js'
import { print, timed } from './measure.ts'

const miniLm = (file: string) => onnx({ model: `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}`, threads: 1 })
const gate = {
  reference: miniLm('model.onnx'),
  candidate: miniLm('model_quantized.onnx'),
  cases: join(import.meta.dirname, '..', 'examples', 'hub', 'cases.jsonl'),
  limits: { maxMeanKl: 0.002, maxError: false, maxFlipRate: false },
} as const
const row = (name: string, value: number, most?: number): string[] => [
  name,
  figure(value),
  ...(most ? [`at most ${most}`, value <= most ? 'met' : 'MISSED'] : []),
]

// It downloads the files, too.
const plain = await timed(() => runBackendAgreement(gate))
const explained = await timed(() => explainDisagreement(gate))
const folder = await mkdtemp(join(tmpdir(), 'model-gates-bench-'))
const repaired = await timed(() => repairModel({ ...gate, out: join(folder, 'repaired.onnx') })).finally(() =>
  rm(folder, { recursive: true }),
)
const { bytes, evaluations, heldOut, message } = repaired.result

print(
  ['int8 MiniLM, 120 cases', 'measured', 'target', ''],
  [
    row('the gate, CPU seconds', plain.ms / 1000),
    row('explain, CPU seconds', explained.ms / 1000, 30),
    row('repair, CPU seconds', repaired.ms / 1000),
    row('repair, evaluations', evaluations, 60),
    row('repair, MB', bytes / 1e6, 40),
    row('repair, mean KL on the held-out cases', heldOut.measured.maxMeanKl!, 0.002),
  ],
)
console.log(`${explained.result.message}\n\n${message}`)
