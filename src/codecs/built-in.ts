import { GateInputError } from '../base/errors.ts'
import { checkOptions, checkValue, is, unknownName } from '../base/options.ts'
import { brotli, byteGroupedZstd, gzip, xz, zstd } from './baselines.ts'
import { asBytes, type Codec, isBytes } from './codec.ts'
import { decodeFrame, encodeFrame } from './planes/frame.ts'

export const BASELINE_NAMES = [
  'zstd3_raw',
  'zstd19_raw',
  'zstd19_bytegrouped',
  'zstd19_dict',
  'xz9',
  'brotli_q9',
  'gzip6',
] as const
export type BaselineName = (typeof BASELINE_NAMES)[number]

/** All that another thread needs to make the same codec. */
export interface BuiltIn {
  name: BaselineName | 'planes'
  dictionary?: Uint8Array | undefined
}

export interface SyncCodec extends Codec {
  compress(bytes: Uint8Array, tensor?: { type: string; dims?: number[] }): Uint8Array
  decompress(bytes: Uint8Array): Uint8Array
}

// By identity, so that a wrapped copy of a built-in codec is run as it is, and never swapped for the original.
const builtIns = new WeakMap<object, BuiltIn>()

/**
 * The package's own codec. It splits a tensor by its type's fields and entropy-codes each, and needs no native package.
 * A cut or damaged frame throws.
 */
export function planes(): SyncCodec {
  const bytesOf = (place: string, value: unknown): Uint8Array => {
    checkValue(`planes: ${place}`, value, isBytes)
    return asBytes(value)!
  }
  const codec: SyncCodec = {
    name: 'planes',
    compress: (bytes, tensor) => encodeFrame(bytesOf('the input', bytes), tensor?.type),
    decompress: (frame) => decodeFrame(bytesOf('the frame', frame)),
  }
  return register(codec, { name: 'planes' })
}

/** One of the standard codecs that the compression gate measures. `zstd19_dict` needs a `dictionary`. */
export function baselineCodec(name: BaselineName, options: { dictionary?: Uint8Array | undefined } = {}): Codec {
  checkValue('baselineCodec: the name', name, is.text)
  if (!BASELINE_NAMES.includes(name)) throw unknownName('baselineCodec', 'codec', name, BASELINE_NAMES)
  checkOptions('baselineCodec', options, { dictionary: isBytes })
  const dictionary = asBytes(options.dictionary)
  if (name === 'zstd19_dict' && !dictionary?.length)
    throw new GateInputError('zstd19_dict needs a dictionary that is not empty')
  if (name !== 'zstd19_dict' && dictionary) throw new GateInputError(`${name} takes no dictionary. Use zstd19_dict`)

  let loading: Promise<Codec> | undefined
  const loaded = (): Promise<Codec> => (loading ??= loadBuiltIn({ name, dictionary }))
  const codec: Codec = {
    name,
    ...(dictionary && { profile: dictionary }),
    compress: async (bytes, tensor) => (await loaded()).compress(bytes, tensor),
    decompress: async (frame) => (await loaded()).decompress(frame),
  }
  return register(codec, { name, dictionary })
}

export function builtInOf(codec: Codec): BuiltIn | undefined {
  return builtIns.get(codec)
}

/** The codec, ready to be timed. A missing native package throws here. */
export async function loadBuiltIn({ name, dictionary }: BuiltIn): Promise<Codec> {
  switch (name) {
    case 'zstd3_raw':
      return zstd(name, 3)
    case 'zstd19_raw':
    case 'zstd19_dict':
      return zstd(name, 19, dictionary)
    case 'zstd19_bytegrouped':
      return byteGroupedZstd(name)
    case 'xz9':
      return xz(name)
    case 'brotli_q9':
      return brotli
    case 'gzip6':
      return gzip
    case 'planes':
      return planes()
  }
}

function register<T extends Codec>(codec: T, builtIn: BuiltIn): T {
  builtIns.set(codec, builtIn)
  return Object.freeze(codec)
}
