import { GateInputError } from '../base/errors.ts'

/** Why an output cannot be compared. */
export interface Flaw {
  /** It follows its subject: "has NaN at option 1", or "'s case 3 is empty". */
  flaw: string
  /** What stands before the subject. */
  lead?: string
  /** `measure` blames the candidate unless it says this. */
  inReference?: true
  /** It is no output of this kind at all. A matcher takes that for a wrong argument. */
  wrongType?: true
}

export function isFlaw<T>(value: T): value is T & Flaw {
  return typeof value === 'object' && value !== null && 'flaw' in value
}

/** `subject` is as in "the candidate" or "case 3". */
export function sayFlaw(subject: string, { flaw, lead = '' }: Flaw): string {
  return `${lead}${subject}${/^[':]/.test(flaw) ? '' : ' '}${flaw}`
}

/** Misuse that keeps its flaw, for a caller who knows that output by another name. */
export function flawError(subject: string, flaw: Flaw): GateInputError {
  return Object.defineProperty(new GateInputError(sayFlaw(subject, flaw)), 'flawed', { value: flaw })
}

export function flawIn(error: unknown): Flaw | undefined {
  return (error as { flawed?: Flaw } | undefined)?.flawed
}

export const EMPTY_REFERENCE: Flaw = { flaw: 'is empty, so there is nothing to compare', inReference: true }
