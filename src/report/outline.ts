// What every form of the report says. The text is raw: each form makes it harmless in its own way.
import { sum } from '../base/statistics.ts'
import { formatCount, plural } from '../base/text.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { type Failure, type Finding, type GateEntry, partName, type Report } from './report.ts'

export interface Item {
  /** Absent when the item is about the whole run. */
  gate?: GateEntry
  check?: string | null
  text: string
  allowed?: boolean
  kind?: Finding['kind']
}

export interface Outline {
  headline: string
  /** "1 failed, 3 passed". */
  tally: string
  /** In the order of their rows: those that need attention first. */
  gates: GateEntry[]
  failed: GateEntry[]
  /** What failed outside any gate. */
  errors: Item[]
  notRun: Item[]
  /** For each gate, its built-in checks that do not fit the backend. They block nothing. */
  notApplicable: Item[]
  /** Whatever else blocks a release unless it is allowed. */
  exceptions: Item[]
  weak: Item[]
  /** What the run and each gate left out. */
  notes: Item[]
}

export function outline(report: Report): Outline {
  const { gates, release } = report
  const findings = (keep: (finding: Finding) => boolean): Item[] =>
    gates.flatMap((gate) =>
      gate.findings
        .filter(keep)
        .map(({ kind, check, message, allowed }) => ({ gate, check, text: message, allowed, kind })),
    )
  return {
    headline: headline(report),
    tally: tally(report),
    gates: gates.toSorted((a, b) => urgency(b) - urgency(a)),
    failed: gates.filter(({ failures }) => failures.length > 0),
    errors: report.errors.map((text) => ({ text })),
    notRun: [
      ...report.findings
        .filter(({ kind }) => release || kind === 'required')
        .map(({ message, allowed }) => ({ text: message, allowed })),
      ...findings(({ kind }) => kind === 'skipped'),
    ],
    notApplicable: gates.flatMap(notApplicable),
    exceptions: findings(({ kind }) => kind !== 'skipped'),
    notes: [
      ...report.notices.map((text) => ({ text })),
      ...gates.flatMap((gate) => {
        const all = [...(gate.result?.notes ?? []), ...gate.matchers.flatMap(({ verdict }) => verdict.notes ?? [])]
        const omitted = sum(gate.matchers.map((call) => call.omitted))
        if (omitted > 0) all.push(`its figures leave out ${plural(omitted, 'later call')}, which were only counted`)
        const shown = new Set(gate.findings.map(({ message }) => message))
        return [...new Set(all)].flatMap((text) => (shown.has(text) ? [] : { gate, text }))
      }),
    ],
    weak: gates.flatMap((gate) => {
      const strength = gate.result?.strength
      const missed = strength?.faults.filter(({ status }) => status === 'missed').map(({ name }) => name)
      return strength?.weak ? [{ gate, text: `it would let through: ${missed!.join('; ')}` }] : []
    }),
  }
}

/** A suite comes before a test of matchers that ended the same way. */
export function urgency({ failures, status, result }: GateEntry): number {
  if (failures.length > 0) return 4
  if (result) return status === 'passed' && !result.strength?.weak ? 2 : 3
  return Number(status !== 'passed')
}

/** One line, however many they are. Reasons that differ only in their last word are joined. */
function notApplicable(gate: GateEntry): Item[] {
  const checks = gate.result && !isPartial(gate.result.shard) ? gate.result.checks : []
  const idle = checks.filter(({ status, requested }) => status === 'not-run' && !requested)
  if (idle.length < 2)
    return idle.map(({ name, message }) => ({ gate, check: name, text: `does not apply: ${message}` }))
  const endings = new Map<string, Set<string>>()
  for (const { message } of idle) {
    const [, start = message, last = ''] = /^(.* no )(\w+)$/.exec(message) ?? []
    endings.set(start, (endings.get(start) ?? new Set()).add(last))
  }
  const reasons = Array.from(endings, ([start, last]) => firstLine(start) + [...last].join(', '))
  return [{ gate, text: `${plural(idle.length, 'check')} do not apply: ${reasons.join('; ')}` }]
}

function headline({ verdict, release, part }: Report): string {
  if (verdict === 'unchecked') return 'Nothing was checked'
  if (verdict === 'partial') return `No verdict until the merge: ${partName(part!)}`
  if (release) return verdict === 'passed' ? 'Release passed' : 'Release blocked'
  return verdict === 'passed' ? 'Passed' : 'Failed'
}

function tally({ gates }: Report): string {
  const labels = gates.map(statusLabel)
  const parts = ['failed', 'flaky', 'passed', 'measured', 'failed as expected', 'failed unasserted', 'skipped'].flatMap(
    (label) => {
      const count = labels.filter((one) => one === label).length
      return count > 0 ? [`${formatCount(count)} ${label}`] : []
    },
  )
  const faults = gates
    .flatMap(({ result }) => result?.strength?.faults ?? [])
    .filter(({ status }) => status !== 'not-run')
  const caught = faults.filter(({ status }) => status === 'caught')
  const strength = faults.length > 0 ? `; ${caught.length} of ${faults.length} planted faults caught` : ''
  return (parts.join(', ') || 'no gates') + strength
}

export function statusLabel({ status, failures, unasserted }: GateEntry): string {
  if (status !== 'failed' || failures.length > 0) return status
  return unasserted ? 'failed unasserted' : 'failed as expected'
}

/** "gate > check", or nothing for an item about the whole run. */
export function placeOf({ gate, check }: Item): string {
  return [gate?.full_name, check].filter(Boolean).join(' > ')
}

/** Checks that share a measurement share its error too, and once is enough. */
export function distinctFailures({ failures }: GateEntry): Failure[] {
  return failures.filter(({ message }, index) => failures.findIndex((one) => one.message === message) === index)
}

export function firstLine(text: string): string {
  return text.split('\n', 1)[0]!
}
