import { GateInputError } from '../base/errors.ts'
import { checkOptions, checkValue, is, unknownName } from '../base/options.ts'
import { brotli, byteGroupedZstd, gzip, xz, zstd } from './baselines.ts'
import { asBytes, type Codec, isBytes } from './codec.ts'
import { planes } from './planes/index.ts'
import { BASELINE_NAMES, type BaselineName, type BuiltIn, register } from './registry.ts'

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
  return register(codec, { name, dictionary }, loaded)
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
