// What a test's matchers were held to. Unlike its records, this counts every call, however many there are.
import { digestOf } from '../base/digest.ts'
import { isRecord } from '../base/errors.ts'
import { sum } from '../base/statistics.ts'
import { digestTerm, termValues, type TermValues } from '../base/terms.ts'
import type { Verdict } from '../base/verdict.ts'

/** The calls of one matcher under the same options. */
export interface MatcherTerms {
  matcher: string
  negated: boolean
  /** Its options as they were given, and the defaults of its limits. */
  settings: TermValues
  calls: number
  /** How many numbers and texts their references hold, and a digest of those, in which the calls' order does not count. */
  size: number
  references: number
  /** The first of these calls, one by one. */
  each?: CallTerms[]
}

/** A call's place among its test's, and digests of its reference and of its outputs. A function has no outputs. */
export type CallTerms = [place: number, reference: number, outputs: number | null]

export interface TestTerms {
  retryCount: number
  uses: MatcherTerms[]
  /** References that are files, as the test names them. */
  files: string[]
}

/** Further sets of options share one entry, which then has only a digest of them. */
const MOST_USES = 50

/** A test's later calls are only summed. */
const MOST_CALLS = 200

/** Of each array in a reference, so that a matcher on a large tensor stays fast. */
const MOST_NUMBERS = 2 ** 14

/** These say who made the outputs or what to call them, and hold nothing to anything. */
const DROPPED = { madeBy: undefined, maxBytes: undefined, name: undefined }

/** What differs between two runs of one reference. */
const isUnsteady = (name: string, member: unknown): boolean =>
  /[a-z](Ms|_ms|Bytes)$|^(created|timings)$/.test(name) || (name === 'id' && typeof member === 'string')

interface EndedCall extends Pick<MatcherTerms, 'matcher' | 'negated'> {
  retryCount: number
  verdict: Verdict
}

/** Every matcher takes the outputs, its reference or a baseline's name, and then its options. */
export function addMatcherTerms(
  task: { meta: object },
  { matcher, negated, retryCount, verdict }: EndedCall,
  [outputs, reference, options]: unknown[],
): void {
  const meta: { modelGatesTerms?: TestTerms } = task.meta
  if (meta.modelGatesTerms?.retryCount !== retryCount) meta.modelGatesTerms = { retryCount, uses: [], files: [] }
  const { uses, files } = meta.modelGatesTerms
  const settings = termValues({ ...limitsIn(verdict), ...(isRecord(options) && options), ...DROPPED })
  const key = JSON.stringify(settings)
  let use = uses.find(
    (one) => one.matcher === matcher && one.negated === negated && JSON.stringify(one.settings) === key,
  )
  if (!use && uses.length >= MOST_USES) {
    use = uses.at(-1)!
    use.settings = { options: digestTerm([use.settings, matcher, negated, settings]) }
  }
  if (!use) uses.push((use = { matcher, negated, settings, calls: 0, size: 0, references: 0 }))
  const place = sum(uses.map(({ calls }) => calls))
  use.calls++

  const isFile = matcher === 'toMatchImage' && typeof reference === 'string' && !reference.startsWith('data:')
  if (isFile && !files.includes(reference)) files.push(reference)
  const { digest, size } = sampled(reference)
  if (place < MOST_CALLS)
    (use.each ??= []).push([place, digest, typeof outputs === 'function' ? null : sampled(outputs).digest])
  if (isFile || 'baseline' in verdict) return
  use.size += size
  use.references = (use.references + digest) % 2 ** 52
}

function sampled(value: unknown): { digest: number; size: number } {
  const { text, size } = digestOf(value, { skips: isUnsteady, mostNumbers: MOST_NUMBERS })
  return { digest: Number.parseInt(text, 36), size }
}

function limitsIn({ judged = [] }: Verdict): object {
  return Object.assign({}, ...judged.map(({ name, limit, settings }) => ({ [name]: limit, ...settings }))) as object
}
