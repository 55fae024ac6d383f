import { termsFor } from '../../base/terms.ts'
import type { HeldTo, OwnTerms } from '../engine/terms.ts'
import type { NamedCodec } from './codecs.ts'
import type { CompressionOptions } from './options.ts'
import type { CompressionFigures } from './result.ts'

/** Each codec is a check, so one that is gone shows as that. */
export function compressionTerms({ model, dictionary }: CompressionOptions, codecs: NamedCodec[]): OwnTerms {
  const limits = Object.fromEntries(codecs.map(({ name, minRatio }) => [name, minRatio]))
  return {
    settings: { codecs: undefined, threads: undefined, minRatio: undefined, ...termsFor('minRatio', limits) },
    files: { model, dictionary: typeof dictionary === 'string' ? dictionary : undefined },
  }
}

export function compressionHeldTo({ seed, n_tensors, input_bytes }: CompressionFigures): HeldTo {
  return { settings: { seed }, amounts: { tensors: n_tensors, bytes: input_bytes } }
}
