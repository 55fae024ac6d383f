import { GateInputError, isRecord } from '../base/errors.ts'
import { checkValue, is, rule, type Rule } from '../base/options.ts'
import { arrayKind } from '../base/tensor.ts'
import { describeValue } from '../base/text.ts'

/** A lossless compressor. */
export interface Codec {
  name?: string
  /** A dictionary or a trained table. It is charged to the compressed size, once a run. */
  profile?: Uint8Array
  /** `type` is as the model's format names it (`Q4_K`, `BF16`), and `dims` are the outermost first. */
  compress(bytes: Uint8Array, tensor?: { type: string; dims?: number[] }): Uint8Array | Promise<Uint8Array>
  /** It gets nothing but what `compress` returned. */
  decompress(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>
}

/** A codec, or a function that makes one. With a function, every frame is decoded by a new instance. */
export type CodecSource = Codec | (() => Codec)

/** A view of the bytes of any typed array, `DataView` or `ArrayBuffer`. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
  return isRecord(value) && arrayKind(value).endsWith('ArrayBuffer')
    ? new Uint8Array(value as unknown as ArrayBuffer)
    : undefined
}

export const isBytes: Rule = rule('a typed array or an ArrayBuffer', (value) => asBytes(value) !== undefined)

/** Throws unless `source` is a codec, or makes one. */
export function instantiate(place: string, source: CodecSource): Codec {
  const codec: unknown = typeof source === 'function' ? source() : source
  if (!isRecord(codec) || typeof codec.compress !== 'function' || typeof codec.decompress !== 'function') {
    const found = `${typeof source === 'function' ? 'a function that returns ' : ''}${describeValue(codec)}`
    throw new GateInputError(
      `${place} must be an object with compress and decompress, or a function that returns one, not ${found}`,
    )
  }
  if (codec.name !== undefined) checkValue(`${place}'s name`, codec.name, is.text)
  if (codec.profile !== undefined) checkValue(`${place}'s profile`, codec.profile, isBytes)
  return codec as unknown as Codec
}
