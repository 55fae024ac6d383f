import { caseKey, unpackCases } from '../../base/terms.ts'
import { countOf, listNames, plural } from '../../base/text.ts'
import type { CaseEnding } from '../../gates/engine/terms.ts'
import type { Remark, ChangeWeight } from './comparison.ts'
import { pairUp } from './pair.ts'

/** A gate's cases in one run: how each ended, and their digests where the report has those. */
export interface RunCases {
  endings: CaseEnding[]
  packed: string | undefined
}

interface RunOutcome {
  /** An option was weakened. */
  loosened: boolean
  /** The gate passes in the later run. */
  passes: boolean
}

type KeyedCase = CaseEnding & { key: string }

function withDigests({ endings, packed }: RunCases): KeyedCase[] {
  const byKey = new Map(endings.map((one) => [caseKey(one.id), one]))
  return unpackCases(packed!).map((one) => ({ id: '(not run)', ...byKey.get(one.key), ...one }))
}

const asStated = ({ endings }: RunCases): KeyedCase[] => endings.map((one) => ({ ...one, key: one.id }))
const differ = (a: string | undefined, b: string | undefined): boolean => a !== undefined && b !== undefined && a !== b

/** A case goes by what it holds before its name, since removing a row renumbers all those below it. */
export function compareCases(base: RunCases, run: RunCases, { loosened, passes }: RunOutcome): Remark[] {
  const read = base.packed !== undefined && run.packed !== undefined ? withDigests : asStated
  const [then, now] = [read(base), read(run)]
  const { pairs, gone, added } = pairUp(then, now, [
    ({ key, input }) => key + input,
    ({ input, label }) => input && input + label,
    ({ input }) => input,
    ({ key }) => key,
  ])
  const edited = pairs.filter(([a, b]) => differ(a.input, b.input))
  const kept = pairs.filter(([a, b]) => !differ(a.input, b.input))
  const went = (from: CaseEnding['ending'][], to: CaseEnding['ending']): KeyedCase[] =>
    kept.flatMap(([a, b]) => (from.includes(a.ending) && b.ending === to ? b : []))
  const inputs = new Set(then.map(({ input }) => input))
  const repeats = added.filter(({ input }) => input !== undefined && inputs.has(input))

  const say = (weight: ChangeWeight, cases: KeyedCase[], what: string, total?: number): Remark[] => {
    if (cases.length === 0) return []
    const count = total ? countOf(cases.length, total, 'case') : plural(cases.length, 'case')
    return [[weight, `${count} ${what}: ${listNames(cases.map(({ id }) => id))}`]]
  }
  const broke = went(['held', 'skipped'], 'broke')
  const fresh = added.filter(({ input }) => input === undefined || !inputs.has(input))
  const relabelled = kept.flatMap(([a, b]) => (differ(a.label, b.label) ? b : []))
  return [
    ...say('weakening', gone, 'removed', then.length),
    ...say(
      'weakening',
      edited.map(([, b]) => b),
      'edited',
      then.length,
    ),
    ...say('weakening', relabelled, 'relabelled', then.length),
    ...say('weakening', went(['held', 'broke', undefined], 'skipped'), 'newly skipped'),
    ...say('weakening', repeats, 'added as a copy of another, which thins out any rate'),
    ...say('broken', broke, 'newly broke'),
    ...say('other', went(['broke'], 'held'), loosened ? 'now within the limits, which were changed' : 'fixed'),
    ...say('unknown', went([undefined], 'broke'), 'broken, of which the base does not tell'),
    ...say('other', went(['skipped'], 'held'), 'no longer skipped'),
    ...(passes && broke.length > 0
      ? say('weakening', fresh, 'added while others broke, which may be why the gate passes')
      : say('other', fresh, 'added')),
  ]
}
