import type { Question } from '../../backends/answers.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, given, is, rule, type Rule } from '../../base/options.ts'
import { kind } from '../../kinds/distribution/index.ts'
import type { Limits, ProbabilityLimits } from '../../kinds/distribution/options.ts'
import { probability } from '../../kinds/distribution/probability.ts'
import { resolveLimits, rulesOf, withDefaults } from '../../kinds/limits.ts'
import { type Preset, PRESET_NAMES } from '../../tasks/presets.ts'
import { CACHE_PRESETS } from './presets.ts'

export const RELEASE_LIMIT = 0.03

interface Characterised {
  /** A looser bound beside `maxError`. An error between the two passes, and the result records the miss. */
  characterisation?: number
}

/** For a warm reply that differs from the cold one. */
export interface WarmLimits {
  /** The cold model's best logit less its logit for the token written, at the worst token of either reply. Default 0.8. With `false`, text is compared. */
  maxRegret?: number | false
  /** Where the backend cannot score: how often the warm text may leave the cold one, for each word. Default: that of the narrowest preset which allows `maxError`. */
  maxSplitRate?: number
}

/** `maxError` defaults to 0.03 here. A question type's own limits replace the general ones, one by one. */
export interface SharedDocumentLimits extends Limits, Characterised, WarmLimits {
  /** Measured starting limits for the type of the weights. A limit beside it overrides the preset's. */
  preset?: Preset
  noul?: Limits & Characterised
  choice?: Limits & Characterised
  /** A score chooses nothing, so only its probabilities have limits. */
  score?: ProbabilityLimits & Characterised
}

export interface TypeLimits extends Required<Limits> {
  characterisation: number | null
}

export type LimitsByType = Record<Question['type'], TypeLimits>

export interface CacheGateLimits {
  answers: LimitsByType
  replies: Required<WarmLimits>
  /** Those of `replies` that the user wrote, and that must therefore take effect. */
  written: WarmLimits
  /** The names of the user's limits on answers. */
  onAnswers: string[]
  /** `replies` are the defaults, so a failure should point to the presets. */
  onDefaults: boolean
}

// At 0.5, a reply that is garbage after its first word passes.
const isSplitRate = rule(
  'a number from 0 to below 0.5',
  (value) => is.nonNegative(value) === undefined && (value as number) < 0.5,
)

export function readGateLimits(where: string, limits: SharedDocumentLimits): CacheGateLimits {
  checkOptions<object>(`${where}: limits`, limits, {
    ...typeRules(),
    noul: is.object,
    choice: is.object,
    score: is.object,
    preset: is.oneOf(...PRESET_NAMES),
    maxRegret: is.either(is.nonNegative, is.oneOf(false)),
    maxSplitRate: isSplitRate,
  })
  const { preset, maxRegret, maxSplitRate, ...own } = given(limits)
  const written = given({ maxRegret, maxSplitRate }) as WarmLimits
  const answers = readLimits(where, { ...(preset && CACHE_PRESETS[preset].answers), ...own })
  const forReplies = preset ?? presetLike(answers)
  // Answers can hold the default limits on quantized weights, whose replies would not hold those of `port`.
  const { maxRegret: usualRegret } = CACHE_PRESETS[preset ?? '8-bit'].replies
  return {
    answers,
    replies: { ...CACHE_PRESETS[forReplies].replies, maxRegret: usualRegret, ...written },
    written,
    onAnswers: Object.keys(own),
    onDefaults: preset === undefined && forReplies === 'port' && Object.keys(written).length === 0,
  }
}

/** The narrowest that allows as much rounding as the user's own limits on answers, or a calibration's, do. */
function presetLike(answers: LimitsByType): Preset {
  const allowed = Object.values(answers).map(({ maxError, characterisation }) => characterisation ?? maxError)
  const covers = (name: Preset): boolean =>
    allowed.every((error) => error !== false && error <= CACHE_PRESETS[name].answers.maxError)
  return PRESET_NAMES.find(covers) ?? '4-bit'
}

const typeRules = (): Record<string, Rule> => ({ ...rulesOf(kind.criteria), characterisation: is.fraction })

export function readLimits(
  where: string,
  limits: Omit<SharedDocumentLimits, 'preset' | keyof WarmLimits>,
): LimitsByType {
  const rules = typeRules()
  const { noul = {}, choice = {}, score = {}, ...general } = limits
  checkOptions<object>(`${where}: limits.noul`, noul, rules)
  checkOptions<object>(`${where}: limits.choice`, choice, rules)
  checkOptions<object>(`${where}: limits.score`, score, { ...rulesOf([probability]), characterisation: is.fraction })

  const resolve = (place: string, own: Limits & Characterised): TypeLimits => {
    const { characterisation, ...rest } = { maxError: RELEASE_LIMIT, ...given(general), ...given(own) }
    const resolved = withDefaults(kind.criteria, rest) as Required<Limits>
    const { maxError } = resolved
    const looser = characterisation !== undefined && maxError !== false && characterisation >= maxError
    if (own.characterisation !== undefined && !looser) {
      throw new GateInputError(`${where}: ${place}.characterisation must be looser than maxError, which is ${maxError}`)
    }
    const bounds = { ...resolved, maxError: looser ? characterisation < 1 && characterisation : maxError }
    resolveLimits(where, kind.criteria, bounds, `every limit in ${place} is lifted, which leaves nothing to check`)
    return { ...resolved, characterisation: looser ? characterisation : null }
  }
  resolve('limits', general)
  return {
    noul: resolve('limits.noul', noul),
    choice: resolve('limits.choice', choice),
    score: resolve('limits.score', score),
  }
}
