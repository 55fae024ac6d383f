import type { Codec } from './codec.ts'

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

// By identity, so that a wrapped copy of a built-in codec is run as it is, and never swapped for the original.
const builtIns = new WeakMap<object, { builtIn: BuiltIn; load: (() => Promise<unknown>) | undefined }>()

export function register<T extends Codec>(codec: T, builtIn: BuiltIn, load?: () => Promise<unknown>): T {
  builtIns.set(codec, { builtIn, load })
  return Object.freeze(codec)
}

export function builtInOf(codec: Codec): BuiltIn | undefined {
  return builtIns.get(codec)?.builtIn
}

/** Throws when a built-in codec lacks its native package. */
export async function loadPackageOf(codec: Codec): Promise<void> {
  await builtIns.get(codec)?.load?.()
}
