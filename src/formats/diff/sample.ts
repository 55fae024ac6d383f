import { seededRandom } from '../../base/random.ts'
import { elementCount } from '../../base/tensor.ts'
import type { Stepped } from '../gguf/dequantize.ts'
import type { Weight } from './weight.ts'

const RUN = 512
const TILE = 64
/** How many values of a tensor are read. */
export const SAMPLE_SIZE = 16_384

/** The same values of two tensors of one shape, a piece at a time. */
export function* samplePieces(reference: Weight, candidate: Weight, full: boolean): Generator<[Stepped, Stepped]> {
  const { dims } = reference
  const total = elementCount(dims)
  const whole = full || total <= SAMPLE_SIZE
  if (Boolean(reference.flipped) === Boolean(candidate.flipped)) {
    for (const run of spread(Math.ceil(total / RUN), whole ? Infinity : SAMPLE_SIZE / RUN)) {
      const count = Math.min(RUN, total - run * RUN)
      yield [reference.read!(run * RUN, count), candidate.read!(run * RUN, count)]
    }
    return
  }
  // A row of one is a column of the other, so squares take the fewest reads.
  const shape = (reference.flipped ? reference : candidate).dims as [number, number]
  const [down, across] = shape.map((size) => Math.ceil(size / TILE)) as [number, number]
  for (const tile of spread(down * across, whole ? Infinity : SAMPLE_SIZE / TILE ** 2)) {
    const corner = [Math.floor(tile / across) * TILE, (tile % across) * TILE] as const
    yield [readTile(reference, shape, corner), readTile(candidate, shape, corner)]
  }
}

/** The first and the last, where special tokens lie, and one from each even share between them. */
function* spread(total: number, wanted: number): Generator<number> {
  const count = Math.min(total, wanted)
  const random = seededRandom('sample', total)
  for (let share = 0; share < count; share++) {
    const [start, end] = [Math.floor((share * total) / count), Math.floor(((share + 1) * total) / count)]
    yield share === 0 ? 0 : share === count - 1 ? total - 1 : start + random.below(end - start)
  }
}

type RowAndColumn = readonly [number, number]

function readTile(weight: Weight, [rows, columns]: RowAndColumn, [top, left]: RowAndColumn): Stepped {
  const [height, width] = [Math.min(TILE, rows - top), Math.min(TILE, columns - left)]
  const tile: Stepped = { values: new Float64Array(height * width), steps: new Float64Array(height * width) }
  for (let line = 0; line < (weight.flipped ? width : height); line++) {
    const { values, steps, scalePlaces } = weight.flipped
      ? weight.read!((left + line) * rows + top, height)
      : weight.read!((top + line) * columns + left, width)
    if (scalePlaces) tile.scalePlaces ??= new Float64Array(height * width)
    for (let at = 0; at < values.length; at++) {
      const place = weight.flipped ? at * width + line : line * width + at
      tile.values[place] = values[at]!
      tile.steps[place] = steps[at]!
      if (scalePlaces) tile.scalePlaces![place] = scalePlaces[at]!
    }
  }
  return tile
}
