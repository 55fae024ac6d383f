import { GateInputError, isRecord } from '../../base/errors.ts'
import { is, type Rules } from '../../base/options.ts'

/** How to read the numbers. It is stated, never guessed, because a wrong guess passes quietly. */
export interface Reading {
  /** The values are logits, and this turns them into probabilities. */
  activation?: 'softmax' | 'sigmoid'
  /** The shape of a flat array. Its last axis holds the options. */
  dims?: readonly number[]
  /** Each value is its own yes or no, chosen at 0.5. `sigmoid` implies it. */
  independent?: boolean
}

export const READING_RULES: Rules<Reading> = {
  activation: is.oneOf('softmax', 'sigmoid'),
  dims: is.listOf(is.positiveCount),
  independent: is.boolean,
}

export function isIndependent({ activation, independent }: Reading): boolean {
  if (activation && independent !== undefined && independent !== (activation === 'sigmoid')) {
    throw new GateInputError(`activation: '${activation}' contradicts independent: ${independent}. Remove one.`)
  }
  return independent ?? activation === 'sigmoid'
}

/** A limit that belongs to the other matcher would check nothing here. */
export function refuseLimitsOf(matcher: string, theirs: object, options: unknown): void {
  const stray = isRecord(options) && Object.keys(theirs).find((name) => options[name] !== undefined)
  if (stray)
    throw new GateInputError(`${stray} is a limit of ${matcher}, and would check nothing here. Call ${matcher} too.`)
}
