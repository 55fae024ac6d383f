import { MessageChannel } from 'node:worker_threads'
import { loadBuiltIn } from '../../codecs/built-in.ts'
import { planes } from '../../codecs/planes/index.ts'
import type { BuiltIn } from '../../codecs/registry.ts'
import type { Codec } from '../../codecs/codec.ts'
import { entropyBytes } from '../../codecs/planes/frame.ts'
import { roundTrips, type Sample, type Trip } from '../../codecs/round-trip/run.ts'
import { type Piece, readPiece } from './pieces.ts'

/** Work that any thread can do on a piece: a built-in codec's round trip, or the entropy bound. */
export type Job = BuiltIn | 'entropy'
export type JobResult<T extends Job> = T extends 'entropy' ? number : Trip

export async function prepareJob<T extends Job>(job: T): Promise<(piece: Piece) => Promise<JobResult<T>>> {
  // Once glibc has freed a block this large, it reuses freed frames instead of fetching new pages for each.
  release([new Uint8Array(16 << 20)])
  const spent: Uint8Array[] = []
  const run = await runnerOf(job, spent)
  return async (piece) => {
    const sample = await readPiece(piece)
    const result = await run(sample)
    release([sample.bytes, ...spent.splice(0)])
    return result as JobResult<T>
  }
}

async function runnerOf(job: Job, spent: Uint8Array[]): Promise<(sample: Sample) => Promise<number | Trip>> {
  if (job === 'entropy') return async ({ bytes, tensor }) => entropyBytes(bytes, tensor?.type)
  const codec = job.name === 'planes' ? watchedPlanes(spent) : await loadBuiltIn(job)
  // A built-in codec keeps nothing between frames, so one instance serves both directions.
  return async (sample) => (await roundTrips([sample], codec, () => codec))[0]!
}

/** Lists what goes in and out. Only `planes` is known to share none of those buffers. */
function watchedPlanes(spent: Uint8Array[]): Codec {
  const codec = planes()
  const spend = (input: Uint8Array, output: Uint8Array): Uint8Array => {
    spent.push(input, output)
    return output
  }
  return {
    compress: (bytes, tensor) => spend(bytes, codec.compress(bytes, tensor)),
    decompress: (frame) => spend(frame, codec.decompress(frame)),
  }
}

// The collector lets 32 MiB of dead buffers pile up on every thread. Sending them through a closed port frees them now.
function release(arrays: Uint8Array[]): void {
  const { port1 } = new MessageChannel()
  port1.close()
  port1.postMessage(
    null,
    arrays.map(({ buffer }) => buffer as ArrayBuffer),
  )
}
