// Which option a row's `expected` names. A wrong reading gives a wrong accuracy and no error, so doubt is refused.
import { distance } from 'fastest-levenshtein'
import { GateInputError } from '../../base/errors.ts'
import { describeValue, listNames, printable } from '../../base/text.ts'
import { foldName } from './fields.ts'
import type { Option } from './options.ts'

export type ExpectedAs = 'key' | 'position'

/** One answer of one row, with the option that each reading of it gives. */
export interface GivenAnswer {
  given: string | number | boolean
  options: Option[]
  place: string
  byKey: number | undefined
  byPosition: number | undefined
  /** A whole number that its source does not mark as a name. */
  numeric: boolean
}

/** An answer is one option, or several where a single word spells them, as "ACD" does. */
export function readAnswers(
  given: GivenAnswer['given'],
  options: Option[],
  place: string,
  untyped: boolean,
  expectedAs?: ExpectedAs,
): GivenAnswer[] {
  const text = String(given)
  // A leading zero makes it a name. pandas writes 1.0, and numpy 1.0e+00.
  const whole =
    /^\s*(0|[1-9]\d*)(\.\d+)?(e\+\d+)?\s*$/i.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined
  const byKey = findKey(text, options) ?? (whole === undefined ? undefined : findNumeral(whole, options))
  if (whole !== undefined) {
    const byPosition = whole < options.length ? whole : undefined
    return [
      {
        given,
        options,
        place,
        byKey,
        byPosition,
        numeric: untyped || typeof given === 'number' || byKey === undefined,
      },
    ]
  }
  if (byKey !== undefined && expectedAs !== 'position')
    return [{ given, options, place, byKey, byPosition: undefined, numeric: false }]
  const letters = /^\s*\(?([A-Z](?:[ ,]*[A-Z])*)\)?\s*$/.exec(text)?.[1]?.match(/[A-Z]/g) ?? []
  const places = letters.map((letter) =>
    expectedAs === 'position' ? placeOf(letter, options) : findLetter(letter, options),
  )
  const spelled =
    places.length > 0 && places.every((at, step) => at !== undefined && (step === 0 || at > places[step - 1]!))
  const answer = { given, options, place, numeric: false }
  if (spelled) return places.map((at) => ({ ...answer, byKey: at, byPosition: at }))
  return [{ ...answer, byKey, byPosition: undefined }]
}

interface KeyIndex {
  folded: Map<string, number>
  exact: Map<string, number>
  numerals: Map<number, number>
}

const SEVERAL = -1
/** The last list's. All of a source's rows may share one, with a thousand options. */
let indexed: { options: Option[]; index: KeyIndex } | undefined

function indexOf(options: Option[]): KeyIndex {
  if (indexed?.options === options) return indexed.index
  const index: KeyIndex = { folded: new Map(), exact: new Map(), numerals: new Map() }
  const add = <Key>(places: Map<Key, number>, key: Key, at: number): unknown =>
    places.set(key, places.has(key) ? SEVERAL : at)
  for (const [at, { key }] of options.entries()) {
    add(index.exact, key, at)
    add(index.folded, foldName(key), at)
    if (/^\d+(\.0+)?$/.test(key)) add(index.numerals, Number(key), at)
  }
  indexed = { options, index }
  return index
}

/** The key itself, or else the only one that differs from it just in case or outer spaces. */
export function findKey(text: string, options: Option[]): number | undefined {
  const { exact, folded } = indexOf(options)
  const found = exact.get(text) ?? folded.get(foldName(text))
  return found === SEVERAL ? undefined : found
}

/** A spreadsheet saves the key 01 as 1. */
function findNumeral(value: number, options: Option[]): number | undefined {
  const found = indexOf(options).numerals.get(value)
  return found === SEVERAL ? undefined : found
}

function placeOf(letter: string, options: Option[]): number | undefined {
  const at = letter.charCodeAt(0) - 65
  return at < options.length ? at : undefined
}

/** Among options that carry their letters, as "(A)red", "B. blue" and "C" do. Published sets have slips in these. */
function findLetter(letter: string, options: Option[]): number | undefined {
  const marks = options.map(({ key }) => /^\s*[(（]?([A-Z])(?:[)）.．:、\s]|$)/.exec(key)?.[1])
  if (!marks.includes(undefined) && new Set(marks).size === marks.length)
    return marks.includes(letter) ? marks.indexOf(letter) : undefined
  const inPlace = marks.filter((mark, at) => mark && placeOf(mark, options) === at).length
  return inPlace >= 2 ? placeOf(letter, options) : undefined
}

/**
 * Gives each answer's option. All of a source's numbers are read one way where that fits them all, since one row's
 * position may be another's key.
 */
export function settleAnswers(
  answers: GivenAnswer[],
  untyped: boolean,
  expectedAs?: ExpectedAs,
): (answer: GivenAnswer) => number {
  const numbers = answers.filter(({ numeric }) => numeric)
  const twoWays = numbers.find(
    ({ byKey, byPosition }) => byKey !== undefined && byPosition !== undefined && byKey !== byPosition,
  )
  let reading = expectedAs
  if (!reading && twoWays) {
    const keys = numbers.every(({ byKey }) => byKey !== undefined)
    const positions = numbers.every(({ byPosition }) => byPosition !== undefined)
    const stray = numbers.find(({ byKey, byPosition }) => byKey === undefined && byPosition === undefined)
    if (stray) throw unknownAnswer(stray)
    // A sheet's cell is text, so it is a key wherever it names one.
    if (keys === positions && !(keys && untyped)) throw ambiguous(twoWays)
    reading = keys ? 'key' : 'position'
  }
  return (answer) => {
    const { byKey, byPosition, numeric } = answer
    const how = expectedAs ?? (numeric ? reading : undefined)
    const at = how === 'key' ? byKey : how === 'position' ? byPosition : (byKey ?? byPosition)
    if (at === undefined) throw unknownAnswer(answer, expectedAs)
    return at
  }
}

function ambiguous({ given, options, place, byPosition }: GivenAnswer): GateInputError {
  return new GateInputError(
    `${place}: expected ${printable(String(given))} may be that key, or the position of "${printable(options[byPosition!]!.key)}". Say which with expectedAs: 'key' or 'position' (--expected-as).`,
  )
}

function unknownAnswer({ given, options, place }: GivenAnswer, expectedAs?: ExpectedAs): GateInputError {
  const text = String(given)
  const keys = options.map(({ key }) => key)
  const positions = `Positions run from 0 to ${keys.length - 1}.`
  if (expectedAs === 'position')
    return new GateInputError(`${place}: expected ${describeValue(given)} is no position. ${positions}`)
  const lead = `${place}: unknown expected option "${printable(text)}".`
  const swapped = keys.filter((key) => isSlipFor(text, key))
  if (swapped.length === 1) return new GateInputError(`${lead} Did you mean "${printable(swapped[0]!)}"?`)
  const advice =
    /^-?\d+$/.test(text) && !expectedAs
      ? ` ${positions}`
      : /^[A-Z]$/.test(text) && !expectedAs
        ? " If it counts from A, give expectedAs: 'position'."
        : ''
  return new GateInputError(`${lead} The options are ${listNames(keys, 8)}.${advice}`)
}

// The nearest name is often the opposite, as "happy" is to "unhappy". Only letters that changed places are surely a slip.
function isSlipFor(text: string, key: string): boolean {
  const sorted = (word: string): string => Array.from(word).sort().join('')
  return text.length > 3 && !/\d/.test(text) && sorted(text) === sorted(key) && distance(text, key) <= 2
}
