import { closest } from 'fastest-levenshtein'
import { offHardware } from '../backends/device.ts'
import { isRecord } from '../base/errors.ts'
import { roundUp } from '../base/text.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { type Exception, matches, type Pattern, type Policy, showPattern } from './policy.ts'
import {
  type Finding,
  type GateEntry,
  type GateFacts,
  type MatcherCall,
  type Report,
  REPORT_FORMAT,
  type Run,
} from './report.ts'

/** Gives a run its verdict. A whole run, a part and a merge all come through here. */
export function judgeRun({ release, part, commit, policy, errors, notices, gates: facts }: Run): Report {
  const gates = facts.map((gate) => judgeGate(gate, policy)).sort(byFile)
  // The other parts may hold what this one lacks.
  const findings = part ? [] : runFindings(gates, policy)
  const blocked = release && [...findings, ...gates.flatMap((gate) => gate.findings)].some(({ allowed }) => !allowed)
  const failed = blocked || errors.length > 0 || gates.some(({ failures }) => failures.length > 0)
  const counts = { passed: 0, failed: 0, flaky: 0, skipped: 0, measured: 0 }
  for (const { status } of gates) counts[status]++
  return {
    format: REPORT_FORMAT,
    format_version: 1,
    created_at: new Date().toISOString(),
    verdict: failed ? 'failed' : part ? 'partial' : gates.some(ran) ? 'passed' : 'unchecked',
    release,
    part,
    ...(part && commit && { commit }),
    counts,
    errors: [...new Set(errors)].sort(),
    findings,
    notices: [...new Set(notices)].sort(),
    policy,
    gates,
  }
}

// Files finish in any order. The sort is stable, so a file's gates stay as they were written.
function byFile(a: GateFacts, b: GateFacts): number {
  const [first, second] = [`${a.project}\0${a.file}`, `${b.project}\0${b.file}`]
  return first < second ? -1 : Number(first > second)
}

function judgeGate(gate: GateFacts, { allow }: Policy): GateEntry {
  const findings = [...exceptionsOf(gate)].map(([kind, check, message]): Finding => {
    const own = [gate.name, gate.full_name]
    const names = check === null ? own : [...own, ...own.map((name) => `${name} > ${check}`)]
    return { kind, check, message, allowed: allow[kind].some((pattern) => matches(pattern, names)) }
  })
  const has = (wanted: Exception): boolean => findings.some(({ kind }) => kind === wanted)
  const failed = gate.failures.length > 0 || gate.expected_failures.length > 0
  const clean = isPartial(gate.result?.shard) ? 'measured' : 'passed'
  const status = failed ? 'failed' : has('flaky') ? 'flaky' : has('skipped') ? 'skipped' : clean
  return { ...gate, status, findings }
}

function* exceptionsOf(gate: GateFacts): Generator<[Exception, check: string | null, message: string]> {
  const { result } = gate
  const hasFailed = gate.failures.length > 0
  for (const { check, message } of gate.expected_failures) {
    if (gate.unasserted) yield ['unasserted', check, `failed, and no expect looked at its result: ${message}`]
    else yield ['expectedFailure', check, `failed, but its test was let pass: ${message}`]
  }
  // Nothing else is asked of a call that is no gate of the release.
  if (gate.unasserted) return
  for (const { check, message } of hasFailed ? [] : gate.retried_failures) {
    yield ['flaky', check, `passed only on a retry, after: ${message}`]
  }
  if (gate.skip_reason !== null) {
    yield ['skipped', null, gate.skip_reason]
    return
  }
  for (const { name, status, message, requested, strict_limit_missed_by: missedBy } of result?.checks ?? []) {
    if (status === 'not-run' && requested) yield ['skipped', name, message]
    if (status === 'passed' && missedBy) {
      yield ['strictLimit', name, `missed the strict limit by ${roundUp(missedBy)}, under a characterisation bound`]
    }
  }
  for (const { kind, message } of result?.blockers ?? []) yield [kind, null, message]
  if (gate.matchers.some(rewroteBaseline))
    yield ['skipped', null, 'rewrote its baseline under -u, which checks nothing']
  const elsewhere = offHardware(gate.devices, gate.gpu)
  if (elsewhere) yield ['device', null, elsewhere]
  else if (gate.gpu && gate.devices.length === 0 && !hasFailed) yield ['device', null, 'never opened a GPU']
}

function rewroteBaseline({ verdict }: MatcherCall): boolean {
  return 'baseline' in verdict && isRecord(verdict.baseline) && verdict.baseline.status === 'updated'
}

/** It compared real outputs, whatever it found. */
function ran({ status, skip_reason, result, matchers, unasserted }: GateEntry): boolean {
  if (unasserted) return false
  return skip_reason === null && (status === 'failed' || (result?.pass ?? !matchers.every(rewroteBaseline)))
}

function runFindings(gates: GateEntry[], { require, allow }: Policy): Finding[] {
  const findings: Finding[] = []
  if (!gates.some(ran)) findings.push({ kind: 'noGates', check: null, message: 'no gate ran', allowed: allow.noGates })
  for (const pattern of require) {
    const problem = unmet(pattern, gates)
    const message = `the required gate ${showPattern(pattern)} ${problem}`
    if (problem) findings.push({ kind: 'required', check: null, message, allowed: false })
  }
  return findings
}

// One good match is enough here: any other that is not clean blocks the release by itself.
function unmet(pattern: Pattern, gates: GateEntry[]): string | undefined {
  const named = gates.filter(({ name, full_name }) => matches(pattern, [name, full_name]))
  const passed = (gate: GateEntry): boolean =>
    ran(gate) && gate.status !== 'failed' && (gate.status === 'passed' || gate.findings.every(({ allowed }) => allowed))
  if (named.some(passed)) return undefined
  if (named.length > 0) return named.some(ran) ? 'did not pass' : 'did not run'
  const names = gates.map(({ name }) => name)
  const hint = typeof pattern === 'string' && names.length > 0 ? `. The nearest is "${closest(pattern, names)}"` : ''
  return `is not in this run${hint}`
}
