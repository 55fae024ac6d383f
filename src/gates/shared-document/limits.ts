import type { Question } from '../../backends/answers.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, given, is } from '../../base/options.ts'
import { kind } from '../../kinds/distribution/index.ts'
import type { Limits, ProbabilityLimits } from '../../kinds/distribution/options.ts'
import { probability } from '../../kinds/distribution/probability.ts'
import { resolveLimits, rulesOf, withDefaults } from '../../kinds/limits.ts'

export const RELEASE_LIMIT = 0.03

interface Characterised {
  /** A looser bound beside `maxError`. An error between the two passes, and the result records the miss. */
  characterisation?: number
}

/** `maxError` defaults to 0.03 here. A question type's own limits replace the general ones, one by one. */
export interface SharedDocumentLimits extends Limits, Characterised {
  noul?: Limits & Characterised
  choice?: Limits & Characterised
  /** A score chooses nothing, so only its probabilities have limits. */
  score?: ProbabilityLimits & Characterised
}

export interface TypeLimits extends Required<Limits> {
  characterisation: number | null
}

export type LimitsByType = Record<Question['type'], TypeLimits>

export function readLimits(where: string, limits: SharedDocumentLimits): LimitsByType {
  const rules = { ...rulesOf(kind.criteria), characterisation: is.fraction }
  checkOptions<object>(`${where}: limits`, limits, { ...rules, noul: is.object, choice: is.object, score: is.object })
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
