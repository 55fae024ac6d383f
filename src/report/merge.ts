import { messageOf } from '../base/errors.ts'
import { printableLines } from '../base/text.ts'
import type { GateResult } from '../gates/engine/result.ts'
import { judgeRun } from './judge.ts'
import { partName } from './outline.ts'
import { isRelease } from './policy.ts'
import { readParts } from './read.ts'
import { NOTHING_CHECKED } from './record.ts'
import { DEFAULT_REPORT_DIR, type GateEntry, type GateFacts, type Report } from './report.ts'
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
  const parts = (await readParts(paths)).sort((a, b) => (a.part.cases?.index ?? 0) - (b.part.cases?.index ?? 0))
  const first = parts[0]!
  const problems = partProblems(parts.map(({ part }) => part))
  if (parts.some(({ policy }) => JSON.stringify(policy) !== JSON.stringify(first.policy))) {
    problems.push('the parts ran with different options for modelGates(), so they are not of one run')
  }
  const report = judgeRun({
    release: isRelease() || parts.some(({ release }) => release),
    part: null,
    policy: first.policy,
    errors: [...problems, ...parts.flatMap(({ errors }) => errors)],
    notices: parts.flatMap(({ notices }) => notices),
    gates: groupGates(parts).map((copies) => joinGate(copies, join)),
  })
  const [headline, ...details] = terminalSummary(report)
  const where = await writeReport(report, reportDir)
  if (report.verdict === 'passed' || (report.verdict === 'unchecked' && report.release)) {
    return { pass: true, report, summary: [headline, ...details, where, ''].join('\n') }
  }
  return { pass: false, report, summary: `${headline}\n${where}\n`, failure: details.join('\n') || headline }
}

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
      const name = JSON.stringify([gate.project, gate.file, gate.full_name])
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
  const worst = ['failed', 'flaky', 'skipped'].map((status) => copies.find((copy) => copy.status === status))
  const gate: GateFacts = {
    ...(worst.find(Boolean) ?? copies[0]!),
    devices: all('devices'),
    duration_ms: copies.reduce((total, { duration_ms }) => total + duration_ms, 0),
    failures: all('failures'),
    expected_failures: all('expected_failures'),
    retried_failures: all('retried_failures'),
  }
  const results = copies.flatMap(({ result }) => (result?.shard ? [result] : []))
  if (results.length === 0) return gate

  let result: GateResult | null = null
  const failures = [...gate.failures]
  try {
    result = join(results)
    for (const { name, status, message } of result.checks)
      if (status === 'failed') failures.push({ check: name, message })
    if (!result.pass && failures.length === 0) failures.push({ check: null, message: NOTHING_CHECKED })
  } catch (error) {
    failures.push({ check: null, message: printableLines(messageOf(error)) })
  }
  return { ...gate, result, skip_reason: null, failures: distinct(failures) }
}

function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()]
}
