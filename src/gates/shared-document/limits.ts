import type { Question } from '../../backends/answers.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is } from '../../base/options.ts'
import {
  hasProbabilityLimit,
  LIMIT_RULES,
  type Limits,
  PROBABILITY_LIMIT_RULES,
  type ProbabilityLimits,
  withDefaultLimits,
} from '../../kinds/distribution/limits.ts'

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
  const rules = { ...LIMIT_RULES, characterisation: is.fraction }
  checkOptions(`${where}: limits`, limits, { ...rules, noul: is.object, choice: is.object, score: is.object })
  const { noul = {}, choice = {}, score = {}, ...general } = limits
  checkOptions(`${where}: limits.noul`, noul, rules)
  checkOptions(`${where}: limits.choice`, choice, rules)
  checkOptions(`${where}: limits.score`, score, { ...PROBABILITY_LIMIT_RULES, characterisation: is.fraction })

  const resolve = (place: string, own: Limits & Characterised): TypeLimits => {
    const given = Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined))
    const { characterisation, ...rest } = { ...general, ...given }
    const resolved = withDefaultLimits(rest, RELEASE_LIMIT)
    const { maxError, maxFlipRate } = resolved
    const looser = characterisation !== undefined && maxError !== false && characterisation >= maxError
    if (own.characterisation !== undefined && !looser) {
      throw new GateInputError(`${where}: ${place}.characterisation must be looser than maxError, which is ${maxError}`)
    }
    if (maxFlipRate === false && !hasProbabilityLimit(resolved)) {
      throw new GateInputError(`${where}: every limit in ${place} is lifted, which leaves nothing to check`)
    }
    return { ...resolved, characterisation: looser ? characterisation : null }
  }
  resolve('limits', general)
  return {
    noul: resolve('limits.noul', noul),
    choice: resolve('limits.choice', choice),
    score: resolve('limits.score', score),
  }
}
