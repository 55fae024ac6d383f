import { type Backend, isBackend } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { is, rule, type Rule, type Rules } from '../../base/options.ts'
import { GATE_RULES, type GateOptions } from '../engine/options.ts'
import { isSystem, type RecallSystem } from './systems/system.ts'
import type { Language } from './tasks/filler.ts'
import { type RecallWording, type TaskName, TASKS } from './tasks/wording.ts'

export const SYSTEMS = ['dense_full_kv', 'sliding_window', 'matched_hot_window', 'chunk_rag', 'natural_memory'] as const
export type SystemName = (typeof SYSTEMS)[number]

export interface LongContextRecallOptions extends GateOptions {
  /** It needs `tokenize`, `detokenize` and `generate`. */
  backend: Backend
  /** The lengths of the document and the question together, in the backend's tokens. A chat template and the answer come on top. */
  lengths: readonly number[]
  /** Where the needle stands, from 0 (the start) to 1 (the end). Default: 0, 0.25, 0.5, 0.75 and 1. */
  depths?: readonly number[]
  /** Prompts at each length and depth. Default: 1. */
  trials?: number
  /** Default: `dense_full_kv`, or those that the limits name. */
  systems?: readonly (SystemName | RecallSystem)[]

  /** At each length. A number gates the first system, an object each that it names, and `false` none. Default: 0.9. */
  minRecall?: number | Readonly<Record<string, number>> | false
  /** The length up to which recall keeps 85% of the short-context score. A number or an object, as for `minRecall`. */
  minEffectiveLength?: number | Readonly<Record<string, number>>
  /** Answers the gated systems' prompts too. The backend must find every needle that this one finds. */
  reference?: Backend
  /** How many needles that the reference finds may be missed. Default: 0. */
  maxLosses?: number

  /** Default: `needle`. */
  task?: TaskName
  /** The language of the built-in filler and wording. Default: `en`. */
  language?: Language
  /** Your own text to hide the needles in. It repeats where it is too short. */
  filler?: string
  /** Your own needle and question, or `probe` for the probe model's. */
  wording?: RecallWording | 'probe'
  /** Default: 0. */
  seed?: number
  /** The length of the controls. Default: 512, or less where the shortest length or the model's context is. */
  shortLength?: number
  /** Default: 32 for each value that is asked for. */
  maxNewTokens?: number

  /** The size of `sliding_window`. Default: 32,768. */
  hotWindow?: number
  /** Default: 512. */
  chunkTokens?: number
  /** The chunks that `chunk_rag` retrieves. Default: 2. */
  topK?: number
  /** The records that `natural_memory` reads. Default: 2. */
  memoryTopKRecords?: number
  /** A backend with `embed`, for the memory's keys. Default: a hashed bag of words. */
  encoder?: Backend
  /** Answers for `natural_memory`. Default: `backend`. */
  memoryBackend?: Backend

  /** In US dollars, for the cost of a million output tokens. */
  gpuHourlyCost?: number
  /** A folder that keeps the rows of an interrupted run, so that the same run goes on from there. */
  resume?: string
}

const bySystem = (each: Rule): Rule => is.either(each, rule('an object of them by system', isRecord))

export const RULES: Rules<LongContextRecallOptions> = {
  ...GATE_RULES,
  backend: isBackend,
  lengths: is.listOf(is.positiveCount),
  depths: is.listOf(is.fraction),
  trials: is.positiveCount,
  systems: is.listOf(is.either(is.text, isSystem)),
  minRecall: is.either(bySystem(is.fraction), is.oneOf(false)),
  minEffectiveLength: bySystem(is.positiveCount),
  reference: isBackend,
  maxLosses: is.count,
  task: is.oneOf(...TASKS),
  language: is.oneOf('en', 'zh'),
  filler: rule('text with words in it', (value) => typeof value === 'string' && /[\p{L}\p{N}]/u.test(value)),
  wording: is.either(is.object, is.oneOf('probe')),
  seed: is.count,
  shortLength: is.positiveCount,
  maxNewTokens: is.positiveCount,
  hotWindow: is.positiveCount,
  chunkTokens: is.positiveCount,
  topK: is.positiveCount,
  memoryTopKRecords: is.positiveCount,
  encoder: isBackend,
  memoryBackend: isBackend,
  gpuHourlyCost: is.nonNegative,
  resume: is.text,
}
