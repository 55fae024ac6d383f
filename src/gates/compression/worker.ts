// A thread that runs one task on each piece that it is sent. An error ends it, and reaches its owner.
import { on } from 'node:events'
import { parentPort, workerData } from 'node:worker_threads'
import type { Piece } from './pieces.ts'
import { prepareTask, type Task } from './task.ts'

const run = await prepareTask(workerData as Task)
for await (const [piece] of on(parentPort!, 'message')) parentPort!.postMessage(await run(piece as Piece))
