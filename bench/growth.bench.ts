// Every kind and every reader, at a usual size and at ten times that. Ten times the work may take up to 20 times as
// long, for sorting and for the caches; a quadratic step takes 100 times.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatCount } from '../dist/base/text.js'
import type { Job } from './growth/job.ts'
import { KINDS } from './growth/kinds.ts'
import { readers } from './growth/readers.ts'
import { held, print, timed } from './measure.ts'

const [ROUNDS, LEAST_MS, MOST_GROWTH] = [3, 30, 20]
const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))

async function bestMs(job: Job, size: number): Promise<number> {
  const work = await job.prepare(size)
  const repeats = Math.ceil(LEAST_MS / Math.max(0.1, (await timed(work)).ms))
  let best = Infinity
  for (let round = 0; round < ROUNDS; round++) {
    const { ms } = await timed(async () => {
      for (let repeat = 0; repeat < repeats; repeat++) await work()
    })
    best = Math.min(best, ms / repeats)
  }
  return best
}

try {
  const words = process.argv.slice(2)
  for (const [title, jobs] of Object.entries({ kind: KINDS, reader: readers(folder) })) {
    const rows: string[][] = []
    for (const job of jobs.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)))) {
      // The larger runs first, so that the smaller is not timed before the compiler has warmed up.
      const large = await bestMs(job, 10 * job.usual)
      const usual = await bestMs(job, job.usual)
      const size = `${formatCount(job.usual)} ${job.unit}`
      rows.push([job.name, size, usual.toFixed(1), large.toFixed(1), ...held(large / usual, job.most ?? MOST_GROWTH)])
    }
    print([title, 'usual size', 'ms', 'at ten times', 'growth', 'in step'], rows)
  }
} finally {
  rmSync(folder, { recursive: true })
}
