import { GateInputError } from '../base/errors.ts'
import { namedEntries } from '../base/tensor.ts'
import { printable } from '../base/text.ts'
import type { BrokenVerdict, FullVerdict } from '../base/verdict.ts'
import { EMPTY_REFERENCE, type Flaw, flawError, isFlaw, sayFlaw } from './flaw.ts'
import { judge } from './judge.ts'
import type { Compared, Criterion, Kind, Measure, Side } from './kind.ts'
import { limitsFor, measuring } from './limits.ts'
import { refuseSameBuffer } from './same-buffer.ts'

/** The comparison behind a matcher, by default of the kind's first criterion. */
export function compare<Found extends FullVerdict = FullVerdict>(
  kind: Kind,
  candidate: unknown,
  reference: unknown,
  options: object,
  criterion: Criterion = kind.criteria[0]!,
): Found | BrokenVerdict {
  const limits = limitsFor(kind, criterion, options)
  const verdict = judge(kind, criterion, measureAll(kind, candidate, reference, options, limits), limits) as Found
  const compared = (raw: unknown): unknown => (verdict.pass && kind.keep ? kind.keep(raw) : raw)
  return refuseSameBuffer(verdict, compared(candidate), compared(reference))
}

/** Reads what a matcher was given, and pairs its cases by id. */
export function measureAll(
  kind: Kind,
  candidate: unknown,
  reference: unknown,
  options: object,
  limits: object,
): Compared[] {
  const how = measuring(options, limits)
  if (!kind.readCases) return measureLone(kind, kind.read(candidate, how), kind.read(reference, how), how)

  const read = (raw: unknown, side: Side): Map<string, unknown> => kind.readCases!(raw, how, side)
  const [references, candidates] = [read(reference, 'reference'), read(candidate, 'candidate')]
  if (references.size === 0) throw flawError('the reference', EMPTY_REFERENCE)
  const cases: Compared[] = []
  const meter = meterFor(kind, how)
  for (const [id, one] of references)
    cases.push(...meter.measure(id, candidates.get(id) ?? { flaw: 'is missing' }, one, cases.length))
  meter.finish()
  for (const id of candidates.keys()) if (!references.has(id)) cases.push({ id, flaw: 'is not in the reference' })
  return cases
}

/** Measures one run of cases, in order. The measures are whole only after `finish`. */
export interface Meter {
  measure(id: string, candidate: unknown, reference: unknown, position: number): Compared[]
  finish(): void
}

export function meterFor(kind: Kind, options: object): Meter {
  const across = kind.across?.(options)
  return {
    measure(id, candidate, reference, position) {
      const cases = measurePair(kind, id, candidate, reference, options)
      for (const one of cases) if (!isFlaw(one)) across?.add(one, candidate, reference, position)
      return cases
    },
    finish: () => across?.finish(),
  }
}

/** A matcher's one pair of outputs, as `read` gave them. */
export function measureLone(kind: Kind, candidate: unknown, reference: unknown, options: object): Compared[] {
  const cases = measurePair(kind, undefined, candidate, reference, options)
  if (isFlaw(candidate) && candidate.wrongType) throw flawError('the candidate', candidate)
  return cases
}

/** One case's outputs, as `read` gave them. A flawed reference is misuse. */
export function measurePair<Value, M extends Measure, Options extends object>(
  kind: Kind<Value, M, Options>,
  id: string | undefined,
  candidate: Value | Flaw,
  reference: Value | Flaw,
  options: Options,
): Compared<M>[] {
  if (isFlaw(reference)) throw referenceError(id, reference)
  // A flawed candidate must not hide a flaw that only measuring finds in the reference.
  const found = kind.measure(isFlaw(candidate) ? reference : candidate, reference, options)
  if (isFlaw(found) && found.inReference) throw referenceError(id, found)
  if (isFlaw(candidate)) return [{ id, ...candidate }]
  const named = (part: Compared<M>): Compared<M> => {
    const one = { id, ...part }
    if (id !== undefined) one.id = part.id === undefined ? id : `${id}/${part.id}`
    return one
  }
  return Array.isArray(found) ? (found as M[]).map(named) : [named(found as M)]
}

function referenceError(id: string | undefined, flaw: Flaw): GateInputError {
  if (id === undefined) return flawError('the reference', flaw)
  const said = sayFlaw(`'s case ${printable(id)}`, { flaw: flaw.flaw })
  return flawError('the reference', { ...flaw, flaw: said.endsWith('.') ? said : `${said}.` })
}

/** For `readCases`: one output, which is case `0`, or an array of them, or an object or Map of them by case id. */
export function byCase<Value>(raw: unknown, isOne: boolean, read: (one: unknown) => Value): Map<string, Value> {
  const cases = isOne ? undefined : Array.isArray(raw) ? raw.entries() : namedEntries(raw)
  return new Map([...(cases ?? [[0, raw]])].map(([id, one]) => [String(id), read(one)]))
}

/** Measures that have been through plain JSON, with their NaN and infinities as numbers again. */
export function revive({ nonFinite = [] }: Kind, cases: Compared[]): Compared[] {
  const asNumber = (name: string, value: unknown): unknown =>
    typeof value === 'string' && (name === 'error' || nonFinite.includes(name)) ? Number(value) : value
  return JSON.parse(JSON.stringify(cases), asNumber) as Compared[]
}
