// Retrieval and the paged memory from 128k to 4M tokens, on the probe model through llama.cpp.
import { llamaCpp, probeModel, runLongContextRecall } from '../dist/core.js'
import { recallView } from '../dist/gates/recall/view.js'
import { terminalView } from '../dist/report/terminal.js'

const start = performance.now()
const probe = await probeModel()
const options = {
  backend: llamaCpp({ model: probe.gguf }),
  wording: 'probe',
  lengths: [131_072, 1_048_576, 4_194_304],
  depths: [0.1, 0.5, 0.9],
  minRecall: { chunk_rag: 1, natural_memory: 1 },
}
// Without a warm-up the shortest length pays for compilation, and the growth looks smaller than it is.
await runLongContextRecall({ ...options, lengths: [131_072], trials: 4, seed: 1 })
const result = await runLongContextRecall(options)
const seconds = (performance.now() - start) / 1000
console.log(terminalView(recallView(result)))
for (const { name, status, message } of result.checks) if (status === 'failed') console.log(`${name}: ${message}`)

const growth = (system, figure) => {
  const { points } = result.curves[system]
  return points.at(-1)[figure] / points[0][figure]
}
const hot = new Set(Object.values(result.systems).flatMap((rows) => rows.map((row) => row.hot_kv_tokens)))
const peakGib = process.resourceUsage().maxRSS / 2 ** 20
const [read, ingest] = [growth('natural_memory', 'reader_ms'), growth('natural_memory', 'ingest_ms')]

console.log()
console.table([
  { target: 'every needle is recalled', measured: String(result.pass), met: result.pass },
  { target: 'hot tokens are constant', measured: [...hot].join(', '), met: hot.size === 1 },
  { target: 'the run takes under 120 s', measured: seconds.toFixed(1), met: seconds < 120 },
  { target: 'and under 1 GiB', measured: peakGib.toFixed(2), met: peakGib < 1 },
  { target: "the memory's read grows under 3 times", measured: read.toFixed(2), met: read < 3 },
  { target: 'its ingestion grows about 32 times', measured: ingest.toFixed(1), met: ingest > 16 && ingest < 48 },
])
console.log(`BM25's search grows ${growth('chunk_rag', 'reader_ms').toFixed(1)} times.`)
if (!result.pass || hot.size !== 1) process.exitCode = 1
