// The whole comparison of a search, beside numpy's three searches of the same vectors. Both are timed in CPU time.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { interpreter } from '../dist/backends/python/process.js'
import { seededRandom } from '../dist/base/random.js'
import { compareEmbeddings } from '../dist/core.js'

const [DOCUMENTS, QUERIES, WIDTH, K, TOPICS, ROUNDS] = [100_000, 1000, 384, 10, 200, 2]
const random = seededRandom('search')
const centres = Float32Array.from({ length: TOPICS * WIDTH }, () => random.next() - 0.5)

/** Texts gather around topics, so that near neighbours score much alike. The candidate's cosine is about 0.99, as int8's is. */
function sides(count: number): { data: Float32Array; dims: number[] }[] {
  const [reference, candidate] = [new Float32Array(count * WIDTH), new Float32Array(count * WIDTH)]
  for (let row = 0; row < count; row++) {
    const topic = random.below(TOPICS)
    for (let at = 0; at < WIDTH; at++) {
      const value = centres[topic * WIDTH + at]! + random.next() - 0.5
      reference[row * WIDTH + at] = value
      candidate[row * WIDTH + at] = value + 0.2 * (random.next() - 0.5)
    }
  }
  return [reference, candidate].map((data) => ({ data, dims: [count, WIDTH] }))
}

const [documents, queries] = [sides(DOCUMENTS), sides(QUERIES)]
const [reference, candidate] = [0, 1].map((side) => ({ documents: documents[side]!, queries: queries[side]! }))
const vectors = [reference!, candidate!].flatMap((side) => [side.documents.data, side.queries.data])

function compareOnce() {
  const start = process.cpuUsage()
  const { measured } = compareEmbeddings(candidate, reference!, { k: K })
  const { user, system } = process.cpuUsage(start)
  return { measured, seconds: (user + system) / 1e6, peakBytes: 1024 * process.resourceUsage().maxRSS }
}

function numpy(): { seconds: number; overlaps: number[]; version: string } {
  const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
  try {
    const paths = vectors.map((_, at) => join(folder, String(at)))
    for (const [at, path] of paths.entries()) writeFileSync(path, vectors[at]!)
    // Where the last two are set, they hold numpy to an older processor's kernels.
    const env = {
      ...process.env,
      OMP_NUM_THREADS: '1',
      OPENBLAS_NUM_THREADS: '1',
      OPENBLAS_CORETYPE: undefined,
      OPENBLAS_L2_SIZE: undefined,
    }
    const args = [join(import.meta.dirname, 'search_peer.py'), ...[WIDTH, K, ROUNDS].map(String), ...paths]
    return JSON.parse(execFileSync(interpreter({}), args, { env, encoding: 'utf8' }))
  } finally {
    rmSync(folder, { recursive: true })
  }
}

const runs = Array.from({ length: ROUNDS }, compareOnce)
const { measured, peakBytes } = runs[0]!
const seconds = Math.min(...runs.map((run) => run.seconds))
const peer = numpy()
const ours = [measured.minOverlap!, measured.minOldIndexOverlap!]
// numpy scores in float32 here, which may turn a near-tie the other way.
for (const [at, overlap] of ours.entries()) assert(Math.abs(overlap - peer.overlaps[at]!) < 1e-3)

const ownBytes = vectors.reduce((total, { byteLength }) => total + byteLength, 0)
const [time, memory] = [seconds / peer.seconds, peakBytes / ownBytes]
const mb = (bytes: number): string => `${(bytes / 1e6).toFixed(0)} MB`
console.log(`Overlaps: ${ours.join(' and ')}. By numpy ${peer.version}: ${peer.overlaps.join(' and ')}.`)
console.table([
  {
    target: "within 3 times numpy's time",
    measured: `${seconds.toFixed(2)} s against ${peer.seconds.toFixed(2)} s: ${time.toFixed(2)}`,
    met: time <= 3,
  },
  {
    target: "the whole process within twice the vectors' memory",
    measured: `${mb(peakBytes)} against ${mb(ownBytes)}: ${memory.toFixed(2)}`,
    met: memory <= 2,
  },
])
