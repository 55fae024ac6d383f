// Which call of a matcher in one run is which in the other. Calls have no names, so in doubt a limit was loosened.
import { plural } from '../../base/text.ts'
import type { MatcherTerms } from '../matcher-terms.ts'
import type { Remark } from './comparison.ts'
import { type Paired, pairUp } from './pair.ts'
import { compareSettings } from './settings.ts'

interface Call extends Pick<MatcherTerms, 'settings' | 'negated'> {
  place: number
  reference: string
  outputs: string | undefined
}

export interface PairedCalls extends Paired<Call> {
  before: Call[]
  after: Call[]
  /** The base's calls that this run does not have just as they were. */
  altered: Call[]
}

/** The calls that a report does not list stand as one, after the others. */
function callsOf(uses: MatcherTerms[]): Call[] {
  const all = uses.flatMap(({ settings, negated, calls, references, each = [] }): Call[] => [
    ...each.map(([place, reference, outputs]) => {
      return { settings, negated, place, reference: String(reference), outputs: outputs?.toString() }
    }),
    ...(calls > each.length
      ? [{ settings, negated, place: Number.MAX_VALUE, reference: `${calls} ${references}`, outputs: undefined }]
      : []),
  ])
  return all.sort((a, b) => a.place - b.place)
}

export function pairCalls(then: MatcherTerms[], now: MatcherTerms[]): PairedCalls {
  const [before, after] = [callsOf(then), callsOf(now)]
  const paired = pairUp(before, after, [
    ({ settings, reference, outputs }) => outputs && JSON.stringify([settings, reference, outputs]),
    ({ reference, outputs }) => outputs && `${reference} ${outputs}`,
    ({ reference }) => reference,
    () => '',
  ])
  const altered = [...paired.gone, ...paired.pairs.flatMap(([a, , by]) => (by > 0 ? [a] : []))]
  return { ...paired, before, after, altered }
}

export function compareLimits({ pairs, gone, added, before, altered }: PairedCalls, partly: boolean): Remark[] {
  const compare = (a: Call, b: Call): Remark[] =>
    compareSettings(a.settings, b.settings, { partly, negated: a.negated })
  const loosened = (a: Call, b: Call): Remark[] => compare(a, b).filter(([weight]) => weight === 'weakening')
  const distinct = (calls: Call[]): Call[] => [...new Map(calls.map((one) => [one.settings, one])).values()]
  const sure = pairs.flatMap(([a, b]) => compare(a, b))

  // With a call more or fewer, those that were paired only by their order may be other calls.
  const unsure = gone.length + added.length > 0 ? pairs.flatMap(([, b, by]) => (by > 1 ? [b] : [])) : []
  const doubts = [
    ...distinct([...added, ...unsure]).flatMap((b) => distinct(altered).flatMap((a) => loosened(a, b))),
    ...distinct(added).flatMap((b) => {
      const against = distinct(before).map((a) => loosened(a, b))
      return against.every(({ length }) => length > 0) ? (against[0] ?? []) : []
    }),
  ].filter(([, message]) => !sure.some(([, said]) => said === message))
  return [...sure, ...doubts.map(([weight, message]): Remark => [weight, `${message}, unless that is another call`])]
}

export function compareOutputs({ pairs, before, after, altered }: PairedCalls, sameMachine: boolean): Remark[] {
  const isCopy = ({ reference, outputs }: Call): boolean => reference === outputs
  const copies = after.filter(isCopy).length - before.filter(isCopy).length
  if (copies > 0 && altered.some((one) => one.outputs && !isCopy(one)))
    return [['weakening', `the outputs are now the very same as the reference, in ${plural(copies, 'call')}`]]
  const moved = pairs.filter(
    ([a, b]) => a.outputs && b.outputs && a.reference === b.reference && a.outputs !== b.outputs,
  )
  return sameMachine && moved.length > 0
    ? [['other', `the outputs have other values, in ${plural(moved.length, 'call')}`]]
    : []
}

/** Whether an added call, or a longer reference, may stand in for a reference of the base. */
export function mayHideReference({ before, after, altered }: PairedCalls): boolean {
  const { gone, added } = pairUp(before, after, [({ reference }) => reference])
  const known = new Set(before.map(({ reference }) => reference))
  return gone.length > 0 || (altered.length > 0 && added.some(({ reference }) => !known.has(reference)))
}
