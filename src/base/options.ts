import { closest } from 'fastest-levenshtein'
import { GateInputError, isRecord } from './errors.ts'
import { describeValue, printable } from './text.ts'

/** Says what is wrong with a value ("a number from 0 to 1"), or nothing when it is fine. */
export type Rule = (value: unknown) => string | undefined

/** A rule for every option of `T`, so that a new option cannot go unchecked. */
export type Rules<T> = { [Name in keyof Required<T>]: Rule }

export function rule(expected: string, test: (value: unknown) => boolean): Rule {
  return (value) => (test(value) ? undefined : expected)
}

const isFiniteNumber = (value: unknown): value is number => Number.isFinite(value)

export const is = {
  anything: rule('', () => true),
  boolean: rule('true or false', (value) => typeof value === 'boolean'),
  text: rule('a non-empty string', (value) => typeof value === 'string' && value !== ''),
  function: rule('a function', (value) => typeof value === 'function'),
  object: rule('an object', isRecord),
  regExp: rule('a regular expression', (value) => Object.prototype.toString.call(value) === '[object RegExp]'),
  fraction: rule('a number from 0 to 1', (value) => isFiniteNumber(value) && value >= 0 && value <= 1),
  nonNegative: rule('a number of 0 or more', (value) => isFiniteNumber(value) && value >= 0),
  positive: rule('a number above 0', (value) => isFiniteNumber(value) && value > 0),
  count: rule('a whole number of 0 or more', (value) => Number.isSafeInteger(value) && (value as number) >= 0),
  positiveCount: rule('a whole number of 1 or more', (value) => Number.isSafeInteger(value) && (value as number) > 0),
  oneOf: (...allowed: readonly (string | number | boolean)[]): Rule =>
    rule(allowed.map((value) => describeValue(value)).join(' or '), (value) => allowed.some((one) => one === value)),
  either:
    (...rules: Rule[]): Rule =>
    (value) => {
      const problems = rules.map((one) => one(value))
      return problems.includes(undefined) ? undefined : problems.join(', or ')
    },
  listOf:
    (item: Rule): Rule =>
    (value) => {
      if (!Array.isArray(value) || value.length === 0) return 'a non-empty array'
      const problem = Array.from(value, (one) => item(one)).find((one) => one !== undefined)
      return problem && `an array in which each item is ${problem}`
    },
}

/** As `is.listOf`, and the list may be empty. */
export const emptyOrListOf =
  (item: Rule): Rule =>
  (value) =>
    Array.isArray(value) && value.length === 0 ? undefined : is.listOf(item)(value)

/** Throws unless `value` keeps `check`. `place` names the argument, as in "onnx: maxTokens". */
export function checkValue(place: string, value: unknown, check: Rule): void {
  const expected = check(value)
  if (expected !== undefined) throw new GateInputError(`${place} must be ${expected}, not ${describeValue(value)}`)
}

/** Throws on an unknown option, a bad value or a missing required one. An `undefined` option counts as not given. */
export function checkOptions<T extends object>(
  where: string,
  options: T,
  rules: Rules<T>,
  required: readonly (keyof T & string)[] = [],
): void {
  checkValue(`${where}: the options`, options, is.object)
  const known: Record<string, Rule> = rules
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(known, name)) throw unknownName(where, 'option', name, Object.keys(known))
    if (value !== undefined) checkValue(`${where}: ${name}`, value, known[name]!)
  }
  const missing = required.find((name) => options[name] === undefined)
  if (missing) throw new GateInputError(`${where}: ${missing} is required`)
}

/** The error for a name that is not among `known`. It suggests the nearest. */
export function unknownName(where: string, noun: string, name: string, known: readonly string[]): GateInputError {
  const lower = known.map((one) => one.toLowerCase())
  const nearest = known[lower.indexOf(closest(name.toLowerCase(), lower))]
  const hint = nearest === undefined ? '' : ` Did you mean "${printable(nearest)}"?`
  return new GateInputError(`${where}: unknown ${noun} "${printable(name)}".${hint}`)
}

/** Without the members that are `undefined`, which count as not given. */
export function given<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T
}
