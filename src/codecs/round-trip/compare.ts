import { GateInputError } from '../../base/errors.ts'
import { judgeFigure } from '../../base/figures.ts'
import { checkOptions, checkValue, is, unknownName } from '../../base/options.ts'
import type { TypedArray } from '../../base/tensor.ts'
import type { FullVerdict } from '../../base/verdict.ts'
import { blockOf } from '../../formats/model/blocks.ts'
import { asBytes, type CodecSource, instantiate, isBytes } from '../codec.ts'
import { loadPackageOf } from '../registry.ts'
import type { ByteDifference } from './difference.ts'
import { roundTrips, type Sample } from './run.ts'
import { TripTotals } from './totals.ts'

type Bytes = TypedArray | DataView | ArrayBufferLike

/** Each item of a list becomes a frame of its own. */
export type RoundTripInput = Bytes | readonly Bytes[]

export interface RoundTripOptions {
  /** The least that the input's size over the compressed size may be, the profile included. Default: no limit. */
  minRatio?: number
  /** The tensor's type, such as `Q4_K` or `BF16`. The codec gets it, and a failure then names the block and the field. */
  type?: string
  /** What a failure calls the input, such as the tensor's name. */
  name?: string
}

export interface RoundTripVerdict extends FullVerdict<'minRatio'> {
  inputBytes: number
  /** The frames and the profile. It is absent, as is `ratio`, unless every byte came back. */
  compressedBytes?: number
  ratio?: number
  /** Where the bytes differ, in the input with the most wrong bytes. */
  difference?: ByteDifference
}

/** Checks that a codec gives back every byte. A codec that throws is a failed verdict. */
export async function compareRoundTrip(
  codec: CodecSource,
  bytes: RoundTripInput,
  options: RoundTripOptions = {},
): Promise<RoundTripVerdict> {
  const where = 'round trip'
  checkOptions(where, options, { minRatio: is.positive, type: is.text, name: is.text })
  const samples = toSamples(where, bytes, options)
  const create = (): ReturnType<typeof instantiate> => instantiate(`${where}: the codec`, codec)
  const encoder = create()
  // A missing native package is misuse, not a broken codec.
  await loadPackageOf(encoder)

  const totals = new TripTotals()
  for (const trip of await roundTrips(samples, encoder, create)) totals.add(trip)
  const { inputBytes, compressedBytes, ratio, worst } = totals
  const difference = worst[0]?.difference
  const figures = worst.length === 0 ? { compressedBytes, ratio } : difference && { difference }
  const measured = worst.length === 0 && Number.isFinite(ratio) ? { minRatio: ratio } : {}
  const judged = [judgeFigure('minRatio', measured.minRatio ?? null, options.minRatio ?? false)]
  return { ...totals.verdict('input', options.minRatio), measured, notes: [], judged, inputBytes, ...figures }
}

function toSamples(where: string, bytes: RoundTripInput, { type, name = 'input' }: RoundTripOptions): Sample[] {
  // Any type is allowed, since a codec may have layouts of its own. A known one in the wrong case is a slip.
  if (type && !blockOf(type) && blockOf(type.toUpperCase()))
    throw unknownName(where, 'type', type, [type.toUpperCase()])
  checkValue(`${where}: the bytes`, bytes, is.either(isBytes, is.listOf(isBytes)))
  const items: readonly unknown[] = Array.isArray(bytes) ? bytes : [bytes]
  const samples = items.map((item, index) => ({
    name: items === bytes ? `${name} ${index}` : name,
    bytes: asBytes(item)!,
    tensor: type === undefined ? undefined : { type },
  }))
  if (samples.every((sample) => sample.bytes.length === 0)) {
    throw new GateInputError(`${where}: the bytes are empty, so nothing would be checked`)
  }
  return samples
}
