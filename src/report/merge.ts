import { join as joinPath } from 'node:path'
import { GateInputError, messageOf } from '../base/errors.ts'
import { printable, printableLines } from '../base/text.ts'
import { showPath } from '../formats/files.ts'
import { firstMismatch, notOfCheckout } from '../gates/engine/part-identity.ts'
import type { GateResult } from '../gates/engine/result.ts'
import { againstBase } from './compare/index.ts'
import { judgeRun } from './judge.ts'
import { isRelease } from './policy.ts'
import { type PartReport, readParts, readReport } from './read.ts'
import { NOTHING_CHECKED } from './record.ts'
import { DEFAULT_REPORT_DIR, type Failure, type GateEntry, type GateFacts, partName, type Report } from './report.ts'
import { setAside } from './set-aside.ts'
import { terminalSummary } from './terminal.ts'
import { writeReport } from './write.ts'

type Join = (parts: GateResult[]) => GateResult

export interface Merged {
  pass: boolean
  report: Report
  /** For a terminal. */
  summary: string
  /** Why it failed. */
  failure?: string
}

/** Joins the reports of a run's parts, and writes the report that one run would have written. */
export async function mergeReports(
  paths: string[],
  join: Join,
  { reportDir = DEFAULT_REPORT_DIR }: { reportDir?: string } = {},
): Promise<Merged> {
  try {
    return await merge(await readParts(paths), join, reportDir)
  } catch (error) {
    setAside(reportDir)
    throw error
  }
}

async function merge(parts: PartReport[], join: Join, reportDir: string): Promise<Merged> {
  parts.sort((a, b) => (a.part.cases?.index ?? 0) - (b.part.cases?.index ?? 0))
  const first = parts[0]!
  const problems = partProblems(parts.map(({ part }) => part))
  if (parts.some(({ policy }) => JSON.stringify(policy) !== JSON.stringify(first.policy))) {
    problems.push('the parts ran with different options for modelGates(), so they are not of one run')
  }
  const mismatch = firstMismatch(parts.map(({ part, commit }) => [partName(part), { 'the commit': commit }]))
  if (mismatch) problems.push(`the parts are not of one run: ${mismatch}`)
  const release = isRelease() || parts.some((part) => part.release)
  const elsewhere = mismatch ? [] : [notOfCheckout([first.commit], process.cwd()) ?? []].flat()
  if (release) problems.push(...elsewhere)
  const report = judgeRun({
    release,
    part: null,
    policy: first.policy,
    errors: [...problems, ...parts.flatMap(({ errors }) => errors)],
    notices: [...(release ? [] : elsewhere), ...parts.flatMap(({ notices }) => notices)],
    gates: groupGates(parts).map((copies) => joinGate(copies, join)),
  })
  // It is as old as its measurements, so that it never outdates them.
  report.created_at =
    parts
      .map(({ created_at }) => created_at)
      .sort()
      .at(-1) ?? report.created_at
  if (report.verdict !== 'failed') await refuseOutdated(report, reportDir)
  const base = process.env.MODEL_GATES_BASE
  if (base) report.comparison = await againstBase(base, report, reportDir)
  const [headline, ...details] = terminalSummary(report)
  const where = await writeReport(report, reportDir)
  if (report.verdict === 'passed' || (report.verdict === 'unchecked' && report.release)) {
    return { pass: true, report, summary: [headline, ...details, where, ''].join('\n') }
  }
  return { pass: false, report, summary: `${headline}\n${where}\n`, failure: details.join('\n') || headline }
}

/** Parts that were left in the folder must not replace the failure of a later run. */
async function refuseOutdated(merged: Report, reportDir: string): Promise<void> {
  const path = joinPath(reportDir, 'report.json')
  const last = await readReport(path).catch(() => undefined)
  if (!last || last.created_at <= merged.created_at) return
  const names = new Set(merged.gates.map(idOf))
  const red = last.gates.find((gate) => gate.failures.length > 0 && !gate.result?.shard && names.has(idOf(gate)))
  if (!red) return
  throw new GateInputError(
    `the parts are older than ${showPath(path)}, in which "${printable(red.full_name, 120)}" failed. Run the parts again.`,
  )
}

const idOf = ({ project, file, full_name }: GateFacts): string => JSON.stringify([project, file, full_name])

function partProblems(parts: NonNullable<Report['part']>[]): string[] {
  const { cases, files } = parts[0]!
  const other = parts.find((part) => part.cases?.count !== cases?.count || part.files?.count !== files?.count)
  if (other) return [`${partName(parts[0]!)} and ${partName(other)} are not of one run`]

  const names = parts.map(partName)
  const every = (count: number | undefined): ({ index: number; count: number } | undefined)[] =>
    count ? Array.from({ length: count }, (_, index) => ({ index: index + 1, count })) : [undefined]
  return every(cases?.count)
    .flatMap((one) => every(files?.count).map((another) => partName({ cases: one, files: another })))
    .flatMap((name) => {
      const times = names.filter((one) => one === name).length
      return times === 1 ? [] : [`${name} is ${times === 0 ? 'missing' : `given ${times} times`}`]
    })
}

/** Each gate's copies, one from each part that ran its file. */
function groupGates(parts: Report[]): GateEntry[][] {
  const groups = new Map<string, GateEntry[]>()
  for (const { gates } of parts) {
    // Two gates in one file may have the same name.
    const seen = new Map<string, number>()
    for (const gate of gates) {
      const name = idOf(gate)
      const occurrence = seen.get(name) ?? 0
      seen.set(name, occurrence + 1)
      groups.set(name + occurrence, [...(groups.get(name + occurrence) ?? []), gate])
    }
  }
  return [...groups.values()]
}

function joinGate(copies: GateEntry[], join: Join): GateFacts {
  const all = <Name extends 'devices' | 'failures' | 'expected_failures' | 'retried_failures'>(name: Name) =>
    distinct(copies.flatMap((copy): unknown[] => copy[name])) as GateFacts[Name]
  // A gate that does not split its cases runs whole in every part, and its worst run counts.
  const worst = [
    copies.find(({ failures }) => failures.length > 0),
    copies.find((copy) => copy.findings.some(({ allowed }) => !allowed)),
    ...['failed', 'flaky', 'skipped'].map((status) => copies.find((copy) => copy.status === status)),
    copies.find(({ findings }) => findings.length > 0),
  ]
  const gate: GateFacts = {
    ...(worst.find(Boolean) ?? copies[0]!),
    devices: all('devices'),
    ...(copies[0]!.processors && { processors: distinct(copies.flatMap(({ processors = [] }) => processors)) }),
    duration_ms: copies.reduce((total, { duration_ms }) => total + duration_ms, 0),
    failures: all('failures'),
    expected_failures: all('expected_failures'),
    retried_failures: all('retried_failures'),
  }
  const results = copies.flatMap(({ result }) => (result?.shard ? [result] : []))
  if (results.length === 0) return gate

  let result: GateResult | null = null
  let failures = gate.failures
  try {
    result = join(results)
    const red = result.checks.flatMap(({ name, status, message }) =>
      status === 'failed' ? { check: name, message } : [],
    )
    // What a part said of its own share, the whole says better.
    const isRestated = ({ check }: Failure): boolean => red.some((one) => one.check === check)
    failures = [...red, ...failures.filter((one) => !isRestated(one))]
    if (!result.pass && failures.length === 0) failures.push({ check: null, message: NOTHING_CHECKED })
  } catch (error) {
    failures = [...failures, { check: null, message: printableLines(messageOf(error)) }]
  }
  return { ...gate, result, skip_reason: null, failures: distinct(failures) }
}

function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()]
}
