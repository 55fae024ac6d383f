// One test's matchers in two runs.
import { isRecord } from '../../base/errors.ts'
import { termValues } from '../../base/terms.ts'
import { sum } from '../../base/statistics.ts'
import { formatCount, listNames, plural } from '../../base/text.ts'
import { checkedBy, figuresOf } from '../../kinds/row.ts'
import type { MatcherTerms } from '../matcher-terms.ts'
import type { GateEntry, MatcherCall } from '../report.ts'
import { compareLimits, compareOutputs, mayHideReference, pairCalls } from './calls.ts'
import type { Remark } from './comparison.ts'
import { compareTestModels } from './models.ts'

const FROM_EARLIER =
  'an earlier release wrote one of the reports, so a changed reference, a rewritten baseline, and limits that its verdicts lack cannot be seen'

const nameOf = ({ matcher, negated }: Pick<MatcherTerms, 'matcher' | 'negated'>): string =>
  (negated ? 'not.' : '') + matcher

/** `sameMachine`: a reference that a model computes should then be the same to the last bit. */
export function compareMatchers(base: GateEntry, run: GateEntry, sameMachine: boolean): Remark[] {
  if (base.matchers.length === 0 || run.matchers.length === 0) {
    const where = base.matchers.length > 0 ? 'this run' : 'the base'
    return [['unknown', `it called no matcher in ${where}, so its limits and references were not compared`]]
  }
  const partly = !base.matcher_terms || !run.matcher_terms
  const [then, now] = [base, run].map((gate) => (partly ? gate.matchers.map(asTerms) : gate.matcher_terms!)) as [
    MatcherTerms[],
    MatcherTerms[],
  ]
  // A failure ends a test, and a broken verdict has no limits.
  const stopped = run.failures.length + run.expected_failures.length > 0
  const isBroken = [base, run].some(({ matchers }) => matchers.some(({ verdict }) => !verdict.compared))

  const remarks: Remark[] = []
  for (const name of new Set([...then, ...now].map(nameOf))) {
    const [before, after] = [then, now].map((uses) => uses.filter((use) => nameOf(use) === name)) as [
      MatcherTerms[],
      MatcherTerms[],
    ]
    const calls = pairCalls(before, after)
    const reading = { partly, sameMachine, wasStopped: base.status === 'failed', mayHide: mayHideReference(calls) }
    const said = [
      // The calls that a failure cut off are not gone, and stand for no other.
      ...compareLimits(stopped ? { ...calls, gone: [] } : calls, partly || isBroken),
      ...(stopped ? [] : [...compareReferences(before, after, reading), ...compareOutputs(calls, sameMachine)]),
    ]
    remarks.push(...said.map(([weight, message]): Remark => [weight, `${name}: ${message}`]))
  }
  if (partly) return [...remarks, ['unknown', FROM_EARLIER]]
  if (stopped || base.status === 'failed')
    remarks.push(['unknown', 'a failure ends a test, so its later calls and its references were not all compared'])
  return [
    ...remarks,
    ...compareFiles(base.reference_files, run.reference_files, stopped),
    ...compareTestModels(base.models ?? [], run.models ?? [], stopped),
  ]
}

/** What a call's verdict tells, for a report that has no terms. */
function asTerms({ matcher, negated, verdict, omitted }: MatcherCall): MatcherTerms {
  const limits = Object.fromEntries(figuresOf(verdict).map(({ name, limit }) => [name, limit]))
  const own = 'limits' in verdict && isRecord(verdict.limits) && verdict.limits
  const size = checkedBy(verdict)[0]?.count ?? 0
  return { matcher, negated, settings: termValues({ ...limits, ...own }), calls: 1 + omitted, size, references: 0 }
}

function compareReferences(
  then: MatcherTerms[],
  now: MatcherTerms[],
  { partly, sameMachine, wasStopped, mayHide }: Record<'partly' | 'sameMachine' | 'wasStopped' | 'mayHide', boolean>,
): Remark[] {
  const totals = (member: 'calls' | 'size'): [number, number] => [
    sum(then.map((use) => use[member])),
    sum(now.map((use) => use[member])),
  ]
  const [[calls, callsNow], [size, sizeNow]] = [totals('calls'), totals('size')]
  if (callsNow === 0) return [['weakening', 'it is no longer called']]
  if (calls === 0) return wasStopped ? [] : [['other', 'it is newly called']]
  const called = `it was called ${plural(calls, 'time')}, and now ${formatCount(callsNow)}`
  if (callsNow < calls) return [['weakening', called]]
  if (sizeNow < size)
    return [['weakening', `its references shrank from ${plural(size, 'value')} to ${formatCount(sizeNow)}`]]
  if (callsNow > calls || sizeNow > size) {
    const grew =
      callsNow > calls ? called : `its references grew from ${plural(size, 'value')} to ${formatCount(sizeNow)}`
    if (!partly && !mayHide) return wasStopped ? [] : [['other', grew]]
    return [
      [sameMachine && !partly ? 'weakening' : 'unknown', `${grew}, and an earlier reference may have been replaced`],
    ]
  }
  const digestOf = (uses: MatcherTerms[]): number => uses.reduce((total, use) => (total + use.references) % 2 ** 52, 0)
  if (partly || digestOf(then) === digestOf(now)) return []
  return sameMachine
    ? [['weakening', 'its reference has other values']]
    : [['unknown', 'its reference has other values, which may come from the other processor']]
}

function compareFiles(
  then: GateEntry['reference_files'] = {},
  now: GateEntry['reference_files'] = {},
  stopped: boolean,
): Remark[] {
  const say = (weight: Remark[0], what: string, holds: (name: string) => unknown): Remark[] => {
    const names = Object.keys({ ...then, ...now }).filter(holds)
    return names.length > 0 ? [[weight, `${plural(names.length, 'reference file')} ${what}: ${listNames(names)}`]] : []
  }
  return [
    ...say('weakening', 'rewritten', (name) => then[name] && now[name] && then[name] !== now[name]),
    ...say('weakening', 'no longer read', (name) => !stopped && !Object.hasOwn(now, name)),
    // Nothing in the base vouches for it, and it may have taken the place of one that is still read.
    ...say('weakening', 'added', (name) => now[name] && !Object.hasOwn(then, name)),
    ...say('unknown', 'not found in one of the runs', (name) => then[name] === null || now[name] === null),
  ]
}
