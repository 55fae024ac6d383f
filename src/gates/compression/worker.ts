// A thread that runs one job on each piece that it is sent. An error ends it, and reaches its owner.
import { on } from 'node:events'
import { parentPort, workerData } from 'node:worker_threads'
import { type Job, prepareJob } from './job.ts'
import type { Piece } from './pieces.ts'

const run = await prepareJob(workerData as Job)
for await (const [piece] of on(parentPort!, 'message')) parentPort!.postMessage(await run(piece as Piece))
