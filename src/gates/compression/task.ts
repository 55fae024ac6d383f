import { type BuiltIn, loadBuiltIn } from '../../codecs/built-in.ts'
import { entropyBytes } from '../../codecs/planes/frame.ts'
import { roundTrips, type Trip } from '../../codecs/round-trip/run.ts'
import { type Piece, readPiece } from './pieces.ts'

/** Work that any thread can do on a piece: a built-in codec's round trip, or the entropy bound. */
export type Task = BuiltIn | 'entropy'
export type TaskResult<T extends Task> = T extends 'entropy' ? number : Trip

export async function prepareTask<T extends Task>(task: T): Promise<(piece: Piece) => Promise<TaskResult<T>>> {
  const codec = task === 'entropy' ? undefined : await loadBuiltIn(task)
  return async (piece) => {
    const sample = await readPiece(piece)
    // A built-in codec keeps nothing between frames, so one instance serves both directions.
    const result = codec
      ? (await roundTrips([sample], codec, () => codec))[0]
      : entropyBytes(sample.bytes, sample.tensor?.type)
    return result as TaskResult<T>
  }
}
