// A run against its base: the one comparison behind `model-gates compare` and `MODEL_GATES_BASE`.
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { GateInputError, messageOf } from '../../base/errors.ts'
import type { RowFigure } from '../../base/row.ts'
import { toPlainJson } from '../../formats/plain-json.ts'
import { judgeRun } from '../judge.ts'
import type { GateEntry, Report } from '../report.ts'
import { rowOf } from '../row.ts'
import { aside } from '../set-aside.ts'
import type { BaseChange, BaseComparison, FigureChange, FigureSide, Remark } from './comparison.ts'
import { loadRun } from './load.ts'
import { compareMatchers } from './matchers.ts'
import { pairUp } from './pair.ts'
import { compareCircumstances, comparePolicies, processorsOf } from './run.ts'
import { compareStanding, hasPassed, howItEnds } from './standing.ts'
import { compareSuites } from './suite.ts'

/** For a run's own report, before it is written. A base that cannot be read is said to be, and fails nothing. */
export async function againstBase(path: string, report: Report, reportDir: string): Promise<BaseComparison> {
  const real = (folder: string): Promise<string> => realpath(folder).catch(() => resolve(folder))
  const isOwn = (await real(basename(path) === 'report.json' ? dirname(path) : path)) === (await real(reportDir))
  const about = (message: string): BaseChange => ({ weight: 'unknown', gate: null, message })
  try {
    if (!isOwn) return await compareReports(await loadRun(path), report)
    // The start of this run has moved the last report aside, and any parts in the folder are this run's own.
    const own = join(reportDir, 'report.json')
    const comparison = await compareReports(
      await loadRun(existsSync(aside(own)) && !existsSync(own) ? aside(own) : own),
      report,
    )
    const note =
      "MODEL_GATES_BASE is this run's own report folder, so the base is the last run there, and is now replaced"
    return { ...comparison, changes: [about(note), ...comparison.changes] }
  } catch (error) {
    const changes = [about(`nothing was compared, since there is no base: ${messageOf(error)}`)]
    return { base_created_at: null, compared: 0, changes, figures: [] }
  }
}

/** From the surest sign that two gates are one, to the least. Those after `MOVED` pair gates that have other names. */
const SIGNS: ((gate: GateEntry) => unknown[] | undefined)[] = [
  ({ project, file, full_name }) => [project, file, full_name],
  ({ project, full_name }) => [project, full_name],
  ({ file, full_name }) => [file, full_name],
  ({ name }) => [name],
  ({ terms, matcher_terms: uses }) =>
    terms?.cases
      ? [terms.cases]
      : uses?.some(({ references }) => references)
        ? uses.map((use) => use.references)
        : undefined,
  (gate) => (gate.result ? [gate.file, rowOf(gate).reference, rowOf(gate).candidate] : undefined),
]
const MOVED = 1

export async function compareReports(baseReport: Report, report: Report): Promise<BaseComparison> {
  if (baseReport.created_at === report.created_at && JSON.stringify(baseReport.gates) === JSON.stringify(report.gates))
    throw new GateInputError('the base is the report of this very run')
  // A status that is missing or wrong in a file must not read as "passed".
  const [base, run] = [judgeRun(baseReport), judgeRun(report)]
  const changes: BaseChange[] = []
  const add = (gate: GateEntry | null, remarks: Remark[]): void => {
    for (const [weight, message] of new Map(remarks.map((one) => [one[1], one])).values())
      changes.push({ weight, gate: gate && titleOf(gate), message })
  }
  add(null, [...comparePolicies(base, run), ...compareCircumstances(base, run)])
  if (baseReport.created_at > report.created_at) add(null, [['other', 'the base ran later than this run']])

  // A call of `runX` is in a report only while it fails unasserted.
  const [then, now] = [base, run].map(({ gates }) => gates.filter(({ unasserted }) => !unasserted))
  const keys = SIGNS.map((sign) => (gate: GateEntry) => sign(gate) && JSON.stringify([gate.kind, sign(gate)]))
  const { pairs, gone, added } = pairUp(then!, now!, keys)
  for (const gate of gone) add(gate, [[weightOfLoss(gate), `it ${hasPassed(gate) ? 'passed, and ' : ''}is gone`]])
  for (const [before, after, by] of pairs) {
    if (by > MOVED)
      add(before, [[weightOfLoss(before), `it is gone under this name, and seems to be "${titleOf(after)}" now`]])
    else if (by === MOVED) add(after, [['other', `it moved from ${before.file} to ${after.file}`]])
    add(after, await compareGates(before, after))
  }
  for (const gate of added) {
    const weight = gate.failures.length > 0 ? 'broken' : 'other'
    add(gate, [[weight, `it is not in the base, and ${hasPassed(gate) ? 'passes' : howItEnds(gate)}`]])
  }
  for (const gate of run.gates.filter(({ unasserted }) => unasserted)) {
    if (!base.gates.some((one) => one.unasserted && one.full_name === gate.full_name))
      add(gate, [['weakening', 'a call of runX now fails, and no expect looks at its result']])
  }
  const figures = pairs.flatMap(([before, after]) => compareFigures(before, after))
  return toPlainJson({ base_created_at: String(baseReport.created_at), compared: pairs.length, changes, figures })
}

const titleOf = ({ project, full_name }: GateEntry): string => (project ? `[${project}] ${full_name}` : full_name)

/** A base that was never merged does not show that the gate had failed. */
const weightOfLoss = (gate: GateEntry): Remark[0] =>
  hasPassed(gate) || gate.status === 'measured' ? 'regression' : 'weakening'

async function compareGates(then: GateEntry, now: GateEntry): Promise<Remark[]> {
  const standing = compareStanding(then, now)
  // That it does not run says all there is to say.
  if (now.skip_reason !== null) return standing.length > 0 ? standing : [['unknown', 'it ran in neither run']]
  try {
    const sameMachine = processorsOf([then]) === processorsOf([now])
    const rest = now.kind === 'matcher' ? compareMatchers(then, now, sameMachine) : await compareSuites(then, now)
    return [...standing, ...rest]
  } catch (error) {
    return [...standing, ['unknown', `its results could not be compared: ${messageOf(error)}`]]
  }
}

function compareFigures(then: GateEntry, now: GateEntry): FigureChange[] {
  const [before, after] = [rowOf(then).figures, rowOf(now).figures]
  const { pairs, gone, added } = pairUp(before, after, [({ name, of }) => `${name} ${of}`, ({ name }) => name])
  const side = (one?: RowFigure): FigureSide | null =>
    one ? { value: one.value, limit: one.limit, broke: one.broke } : null
  const all = [...pairs, ...gone.map((one) => [one] as const), ...added.map((one) => [undefined, one] as const)]
  return all.flatMap(([a, b]): FigureChange[] => {
    const { name, of } = (b ?? a)!
    const isMeasured = [a, b].some((one) => typeof one?.value === 'number')
    return isMeasured ? [{ gate: titleOf(now), name, of, base: side(a), now: side(b) }] : []
  })
}
