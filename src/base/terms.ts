// What a report keeps of a gate's options and cases, so that a later run can be compared with it. None of it is a user's text.
import { digestOf } from './digest.ts'

export type TermValue = number | boolean | string | (number | string)[]

/** By the option's name. Where an option has a value for each of several things, as in `minRatio (planes)`, that follows it. */
export type TermValues = Record<string, TermValue>

export const DIGEST_MARK = '#'

const isWord = (value: unknown): value is string => typeof value === 'string' && /^[\w.+*-]{1,32}$/.test(value)

/** Numbers, switches and single words stay as they are, alone or in a short list. Anything else becomes a digest. */
export function termValues(options: object): TermValues {
  const plain = (value: unknown): TermValue => {
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value)
    if (typeof value === 'boolean' || isWord(value)) return value
    const isShortList =
      Array.isArray(value) && value.length <= 100 && value.every((one) => Number.isFinite(one) || isWord(one))
    return isShortList ? [...(value as (number | string)[])] : digestTerm(value)
  }
  const set = Object.entries(options).filter(([, value]) => value !== undefined && value !== null)
  return Object.fromEntries(set.map(([name, value]) => [name, plain(value)]))
}

export const digestTerm = (value: unknown): string => DIGEST_MARK + digestOf(value).text

/** The values of one option, by what each is for. */
export function termsFor(name: string, values: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).map(([of, value]) => [`${name} (${of})`, value]))
}

/** A case: its name, what the model is given, and what it should answer. */
export interface CaseTerms {
  id: string
  input: unknown
  label?: unknown
}

/** Among approved answers, the `input` of a line that holds an input's tokens, which a user does not count as an answer. */
export const TOKENS_INPUT = 'tokens'

export interface CaseDigests {
  key: string
  input: string
  label: string
}

export const caseKey = (id: string): string => digestOf(id).text.slice(0, 8)

/** Twenty characters a case. */
export function packCases(cases: CaseTerms[]): string {
  const pack = ({ id, input, label }: CaseTerms): string =>
    caseKey(id) + digestOf(input).text.slice(0, 8) + digestOf(label).text.slice(0, 4)
  return cases.map(pack).join('')
}

export function unpackCases(packed: string): CaseDigests[] {
  return Array.from(packed.match(/.{20}/g) ?? [], (one) => ({
    key: one.slice(0, 8),
    input: one.slice(8, 16),
    label: one.slice(16),
  }))
}
