import { type Backend, isBackend } from '../../backends/backend.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule, type Rules } from '../../base/options.ts'
import { type LimitsSource, resolveLimits } from '../../formats/calibration.ts'
import type { ManifestRow } from '../../formats/manifest.ts'
import { hasProbabilityLimit, LIMIT_RULES, type Limits, withDefaultLimits } from '../../kinds/distribution/limits.ts'
import { type Reading, READING_RULES } from '../../kinds/distribution/reading.ts'
import { GATE_RULES, type GateOptions } from '../engine/gate.ts'

/** A text, or its tokens. */
export type ForcedText = string | readonly number[]

/** What the two sides are given: `cases` or `texts`. */
export interface AgreementInputs extends Omit<Reading, 'dims'> {
  /** Manifest rows, or a manifest's path. Both sides need `classify`. */
  cases?: readonly ManifestRow[] | string
  /** For language models: every position of these is compared. A list, or an object by name. */
  texts?: readonly ForcedText[] | Readonly<Record<string, ForcedText>>
  /** With `texts`: the positions before this one, counted from 0, are only context. Default 0. */
  fromPosition?: number
  /** A case with more options is skipped. Default: no limit. */
  maxOptions?: number
  /** The share of cases or texts that may be skipped. Default 0.5. */
  maxSkipRate?: number
}

export interface AgreementOptions extends GateOptions, AgreementInputs {
  reference: Backend
  candidate: Backend
  /** Default: no flip, and a largest error of 0.02. `texts` has no default. Also a calibration, or its path. */
  limits?: LimitsSource
  /** Adds a check that the candidate takes at most this many times as long as the reference. */
  maxLatencyRatio?: number
  /** How long that check may sample, in milliseconds. Default 60,000. */
  latencyBudget?: number
  /** Adds a check that the candidate answers a case alone as it does in a padded batch of this many. */
  batchSize?: number
}

const isForcedText = (text: unknown): boolean =>
  typeof text === 'string' ? text !== '' : is.listOf(is.count)(text) === undefined

export const INPUT_RULES: Rules<AgreementInputs> = {
  cases: is.either(is.text, is.listOf(is.anything)),
  texts: rule('a list or an object of texts or token lists, none of them empty', (value) => {
    const texts = Array.isArray(value) || isRecord(value) ? Object.values(value) : []
    return texts.length > 0 && texts.every(isForcedText)
  }),
  fromPosition: is.count,
  maxOptions: is.positiveCount,
  maxSkipRate: is.fraction,
  activation: READING_RULES.activation,
  independent: READING_RULES.independent,
}

export const DEFAULT_MAX_SKIP_RATE = 0.5

const WHERE = 'backend agreement'

export function checkAgreementOptions(options: AgreementOptions): Required<Limits> {
  checkOptions(
    WHERE,
    options,
    {
      ...GATE_RULES,
      ...INPUT_RULES,
      reference: isBackend,
      candidate: isBackend,
      limits: is.either(is.object, is.text),
      maxLatencyRatio: is.positive,
      latencyBudget: is.positive,
      batchSize: rule('a whole number of 2 or more', (value) => Number.isSafeInteger(value) && (value as number) >= 2),
    },
    ['reference', 'candidate'],
  )
  checkInputs(WHERE, options)

  const given = resolveLimits<Limits>(options.limits ?? {})
  checkOptions(`${WHERE}: limits`, given, LIMIT_RULES)
  if (options.texts && Object.values(given).every((limit) => limit === undefined)) {
    throw new GateInputError(
      [
        `${WHERE}: texts needs explicit limits, since some of many positions always differ. Typical ones:`,
        '  16-bit or another runtime   limits: { maxFlipRate: 0.01, maxMeanKl: 0.0005, maxError: false }',
        '  8-bit                       limits: { maxFlipRate: 0.06, maxMeanKl: 0.005, maxError: false }',
        '  4-bit                       limits: { maxFlipRate: 0.2, maxMeanKl: 0.08, maxError: false }',
        'Or measure your own with model-gates calibrate.',
      ].join('\n'),
    )
  }
  const limits = withDefaultLimits(given)
  if (limits.maxFlipRate === false && !hasProbabilityLimit(limits)) {
    throw new GateInputError(`${WHERE}: every limit is lifted, so nothing would be checked`)
  }
  return limits
}

/** Refuses an option that the kind of input would ignore. */
export function checkInputs(where: string, options: AgreementInputs & Partial<AgreementOptions>): void {
  if ((options.cases === undefined) === (options.texts === undefined)) {
    throw new GateInputError(`${where}: give either cases or texts`)
  }
  const forOthers = options.texts
    ? (['maxOptions', 'activation', 'independent', 'batchSize', 'maxLatencyRatio'] as const)
    : (['fromPosition'] as const)
  const stray = forOthers.find((name) => options[name] !== undefined)
  if (stray) throw new GateInputError(`${where}: ${stray} does not apply to ${options.texts ? 'texts' : 'cases'}`)
  if (options.latencyBudget && !options.maxLatencyRatio)
    throw new GateInputError(`${where}: latencyBudget needs maxLatencyRatio`)
}
