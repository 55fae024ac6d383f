import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { type Job, prepareJob, type JobResult } from './job.ts'
import type { Piece } from './pieces.ts'

/** Runs a job on every piece. Each thread reads its own pieces, and holds one at a time. */
export async function runOnThreads<T extends Job>(
  job: T,
  pieces: IterableIterator<Piece>,
  { threads, signal }: { threads: number; signal: AbortSignal },
  onResult: (result: JobResult<T>, piece: Piece) => void,
): Promise<void> {
  // The loops share one iterator, so an error in one ends them all.
  const drain = async (run: (piece: Piece) => Promise<JobResult<T>>): Promise<void> => {
    for (const piece of pieces) {
      signal.throwIfAborted()
      onResult(await run(piece), piece)
    }
  }
  if (threads === 1) return drain(await prepareJob(job))

  // A worker always finishes its piece: ending one inside a native codec aborts the whole process.
  const loops = Array.from({ length: threads }, async () => {
    let worker: Worker | undefined
    await drain(async (piece) => {
      worker ??= startWorker(job)
      worker.postMessage(piece)
      return (await once(worker, 'message'))[0] as JobResult<T>
    }).finally(() => worker?.terminate())
  })
  for (const loop of await Promise.allSettled(loops)) if (loop.status === 'rejected') throw loop.reason
}

function startWorker(job: Job): Worker {
  // Flags such as --input-type, which are meant for the main script, would stop a worker from starting.
  const options = { workerData: job, execArgv: [] }
  return import.meta.url.endsWith('.ts')
    ? new Worker(sourceLoader(), { ...options, eval: true })
    : new Worker(new URL('./worker.js', import.meta.url), options)
}

// This package's own tests import its source, which Node 20 cannot run without tsx.
function sourceLoader(): string {
  const source = JSON.stringify(new URL('./worker.ts', import.meta.url))
  return `import('tsx/esm/api').then((tsx) => (tsx.register(), import(${source})))`
}
