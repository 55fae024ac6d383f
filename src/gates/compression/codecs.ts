import { readFileSync } from 'node:fs'
import { GateInputError } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { baselineCodec } from '../../codecs/built-in.ts'
import { planes } from '../../codecs/planes/index.ts'
import { BASELINE_NAMES, type BaselineName } from '../../codecs/registry.ts'
import { type Codec, instantiate } from '../../codecs/codec.ts'
import { fileError } from '../../formats/files.ts'
import type { CompressionOptions } from './options.ts'
import { RESULT_KEYS } from './result.ts'

export interface NamedCodec {
  name: string
  /** A new instance, where the options gave a name or a function. */
  create: () => Codec
  minRatio: number | undefined
}

const BUILT_IN_NAMES = [...BASELINE_NAMES, 'planes'] as const

export function defaultCodecs(withDictionary: boolean): (BaselineName | 'planes')[] {
  return BUILT_IN_NAMES.filter((name) => withDictionary || name !== 'zstd19_dict')
}

/** The codecs that these options run, in order. It loads nothing, but calls a user's function once to learn its name. */
export function resolveCodecs(options: CompressionOptions): NamedCodec[] {
  const { dictionary, minRatio } = options
  const limits = new Map(Object.entries(typeof minRatio === 'object' ? minRatio : {}))
  const codecs = (options.codecs ?? defaultCodecs(dictionary !== undefined)).map((source, index) => {
    const create =
      typeof source === 'string'
        ? byName(source, dictionary)
        : () => instantiate(`compression: codecs[${index}]`, source)
    const name = typeof source === 'string' ? source : (create().name ?? `codec ${index + 1}`)
    return { name, create, minRatio: typeof minRatio === 'number' ? minRatio : limits.get(name) }
  })

  const names = codecs.map(({ name }) => name)
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) throw new GateInputError(`compression: two codecs are named "${printable(name)}"`)
    if (RESULT_KEYS.includes(name))
      throw new GateInputError(`compression: a codec cannot be named "${name}", as a figure of the result is`)
  }
  for (const name of limits.keys())
    if (!names.includes(name)) throw unknownName('compression: minRatio', 'codec', name, names)
  if (dictionary !== undefined && !names.includes('zstd19_dict')) {
    throw new GateInputError('compression: the dictionary is for zstd19_dict, which is not among the codecs')
  }
  return codecs
}

function byName(name: BaselineName | 'planes', dictionary: string | Uint8Array | undefined): () => Codec {
  if (!BUILT_IN_NAMES.includes(name)) throw unknownName('compression', 'codec', name, BUILT_IN_NAMES)
  if (name === 'planes') return planes
  if (name !== 'zstd19_dict') return () => baselineCodec(name)
  if (dictionary === undefined) throw new GateInputError('compression: zstd19_dict needs a dictionary (--dict)')
  let bytes: Uint8Array | undefined
  return () =>
    baselineCodec(name, {
      dictionary: (bytes ??= typeof dictionary === 'string' ? readProfile(dictionary) : dictionary),
    })
}

export function readProfile(path: string): Uint8Array {
  try {
    return readFileSync(path)
  } catch (error) {
    throw fileError('read', path, error)
  }
}
