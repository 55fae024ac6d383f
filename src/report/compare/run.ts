// What two runs differ in, apart from their gates.
import { listNames, plural } from '../../base/text.ts'
import { forEachException, type Pattern, showPattern } from '../policy.ts'
import type { GateEntry, Run } from '../report.ts'
import type { Remark, ChangeWeight } from './comparison.ts'

export function comparePolicies(base: Run, run: Run): Remark[] {
  const remarks: Remark[] = []
  if (base.release && !run.release) remarks.push(['weakening', 'the base ran in release mode, and this run does not'])
  if (run.release && !base.release) remarks.push(['other', 'this run is in release mode, and the base was not'])

  function compare(option: string, lists: Pattern[][], [onLoss, onGain]: [ChangeWeight, ChangeWeight]): void {
    const [then, now] = lists.map((list) => list.map(showPattern)) as [string[], string[]]
    const [lost, gained] = [then.filter((one) => !now.includes(one)), now.filter((one) => !then.includes(one))]
    if (lost.length > 0) remarks.push([onLoss, `the plugin's ${option} lost ${listNames(lost)}`])
    if (gained.length > 0) remarks.push([onGain, `the plugin's ${option} gained ${listNames(gained)}`])
  }
  const [then, now] = [base.policy, run.policy]
  compare('require', [then.require, now.require], ['weakening', 'other'])
  forEachException((kind) => compare(`allow.${kind}`, [then.allow[kind], now.allow[kind]], ['other', 'weakening']))
  if (then.allow.noGates !== now.allow.noGates)
    remarks.push([now.allow.noGates ? 'weakening' : 'other', `the plugin's allow.noGates is now ${now.allow.noGates}`])
  return remarks
}

/** An earlier release tells its processor only in an agreement gate's result, or as a device. */
export function processorsOf(gates: GateEntry[]): string {
  const names = gates.flatMap(
    ({ processors, result, devices }) =>
      processors ??
      (result as { processor?: string } | null)?.processor ??
      devices.flatMap(({ kind, name }) => (kind === 'cpu' ? name : [])),
  )
  return [...new Set(names)].sort().join(' and ')
}

export function compareCircumstances(base: Run & { gates: GateEntry[] }, run: typeof base): Remark[] {
  const [then, now] = [processorsOf(base.gates), processorsOf(run.gates)]
  const outside = ({ errors }: Run): string => `${plural(errors.length, 'error')} outside its gates`
  const doubts = [
    base.part && 'the base is partial: its parts were never merged, so gates and verdicts may be missing from it',
    base.gates.length === 0 && 'the base has no gate',
    base.errors.length > 0 && `the base may be partial: it had ${outside(base)}, such as a file that did not load`,
    run.errors.length > 0 && `this run had ${outside(run)}, so a gate that is gone may only have failed to load`,
    base.gates.length > 0 && !then && 'the base does not say on which processor it ran',
    then &&
      now &&
      then !== now &&
      `the base is from another machine (${then}, and now ${now}), which alone can move figures`,
  ]
  return doubts.flatMap((doubt): Remark[] => (doubt ? [['unknown', doubt]] : []))
}
