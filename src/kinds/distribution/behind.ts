/**
 * What a model gave beyond its probabilities over a case's options. It travels on that row, out of sight, so a wrapper
 * that replaces the row also drops it.
 */
export interface Behind {
  /** The options' scores before any activation, in their order. */
  logits?: number[]
  /** Each value is its own yes or no. */
  independent?: true
  /** Every class's probability, when the options are only some of the classes. */
  classes?: Record<string, number> | undefined
  /** The likeliest class, when it is none of the options. */
  outside?: string | undefined
  /** A cross-encoder's own score of each option, from 0 to 1. A softmax over them hides a shift of them all. */
  scores?: Record<string, number> | undefined
  /** How much of a language model's probability the options held. */
  optionMass?: number
}

// Registered, since Vitest can load this package twice.
const BEHIND = Symbol.for('vitest-model-gates.behind')

export function withBehind<Row extends object>(row: Row, behind: Behind | undefined): Row {
  return behind ? Object.defineProperty(row, BEHIND, { value: behind }) : row
}

export function behindOf(row: unknown): Behind | undefined {
  return (row as { [BEHIND]?: Behind } | null | undefined)?.[BEHIND]
}
