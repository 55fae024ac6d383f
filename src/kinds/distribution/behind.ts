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
  /** Its classes have no names, so the options stood for them in order. */
  unnamed?: true
  /** The options name all its classes, in another order than its own. */
  reordered?: true
  /** The model ended in a softmax or a sigmoid of its own. */
  applied?: true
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

/** What lies behind a row within a value, and the keys that lead to that row. A file can hold this. */
export interface PlacedBehind {
  at: (string | number)[]
  behind: Behind
}

export function findBehind(value: unknown, at: PlacedBehind['at'] = []): PlacedBehind[] {
  const behind = behindOf(value)
  if (behind) return [{ at, behind }]
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return []
  const members = value instanceof Map ? [...value] : Object.entries(value)
  return members.flatMap(([key, member]) => (typeof member === 'object' ? findBehind(member, [...at, key]) : []))
}

/** Puts back what `findBehind` found, into a copy of that value. It throws when a row is not there. */
export function restoreBehind<Value>(value: Value, placed: PlacedBehind[] = []): Value {
  const member = (whole: unknown, key: string | number): unknown =>
    whole instanceof Map ? whole.get(key) : (whole as Record<string, unknown>)[key]
  for (const { at, behind } of placed) withBehind(at.reduce<unknown>(member, value) as object, behind)
  return value
}
