import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule, type Rule, type Rules } from '../../base/options.ts'
import type { BuiltIn } from '../../codecs/registry.ts'
import { type CodecSource, isBytes } from '../../codecs/codec.ts'
import { GATE_RULES, type GateOptions } from '../engine/options.ts'

type OneOrMore<T> = T | readonly T[]

export interface CompressionOptions extends Pick<GateOptions, 'timeout' | 'signal'> {
  /** A GGUF file, a safetensors file or a safetensors index: a path, or `hf:owner/repo/file`. */
  model?: string | undefined
  /** Instead of a model: 100 seeded Q4_K blocks. */
  selfTest?: boolean | undefined
  /** Built-in codecs by name, and your own. Default: the baselines and `planes`. */
  codecs?: readonly (BuiltIn['name'] | CodecSource)[] | undefined
  /** Names, patterns with `*`, or regular expressions. Each must match a tensor. Default: every tensor. */
  tensors?: OneOrMore<string | RegExp> | undefined
  /** Keeps only the tensors of these types, such as `Q4_K`. */
  types?: OneOrMore<string> | undefined
  /** Takes every byte of the model's files, with their headers and padding. */
  wholeFile?: boolean | undefined
  /** For `zstd19_dict`, which runs only with it: a path, or the bytes. */
  dictionary?: string | Uint8Array | undefined
  /** The least ratio that passes: one for every codec, or by codec name. Default: no limit. */
  minRatio?: number | Readonly<Record<string, number>> | undefined
  /** A larger tensor is cut into frames of whole rows. Default: 16 MiB. */
  maxFrameBytes?: number | undefined
  /** For the built-in codecs. Default: every core. */
  threads?: number | undefined
  /** The random seed of the edge inputs and the self-test. Default 0. */
  seed?: number | undefined
}

const oneOrMore = (item: Rule): Rule => is.either(item, is.listOf(item))

const RULES: Rules<CompressionOptions> = {
  timeout: GATE_RULES.timeout,
  signal: GATE_RULES.signal,
  model: is.text,
  selfTest: is.boolean,
  codecs: is.listOf(is.either(is.text, is.object, is.function)),
  tensors: oneOrMore(is.either(is.text, is.regExp)),
  types: oneOrMore(is.text),
  wholeFile: is.boolean,
  dictionary: is.either(is.text, isBytes),
  minRatio: is.either(
    is.positive,
    rule(
      'an object of them by codec name',
      (value) => isRecord(value) && !is.listOf(is.positive)(Object.values(value)),
    ),
  ),
  maxFrameBytes: is.positiveCount,
  threads: is.positiveCount,
  seed: is.count,
}

export function checkCompressionOptions(options: CompressionOptions): void {
  checkOptions('compression', options, RULES, options.selfTest ? [] : ['model'])
  refuseBeside(options, 'selfTest', ['model', 'tensors', 'types', 'wholeFile'])
  refuseBeside(options, 'wholeFile', ['tensors', 'types'])
}

function refuseBeside(
  options: CompressionOptions,
  one: keyof CompressionOptions,
  others: (keyof CompressionOptions)[],
): void {
  const other = options[one] && others.find((name) => options[name])
  if (other) throw new GateInputError(`compression: ${one} cannot be combined with ${other}`)
}
