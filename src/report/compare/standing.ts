// How a gate ended, then and now.
import { describeDevice } from '../../backends/device.ts'
import { firstLine } from '../outline.ts'
import type { Finding, GateEntry } from '../report.ts'
import type { Remark } from './comparison.ts'

/** It ran, and held. It may have needed a retry, or left out one of its checks. */
export function hasPassed({ status, skip_reason, result }: GateEntry): boolean {
  return status !== 'failed' && status !== 'measured' && skip_reason === null && (result?.pass ?? true)
}

/** Completes "it ...", for a gate that has not passed. */
export function howItEnds({ failures, expected_failures, skip_reason }: GateEntry): string {
  if (failures[0]) return `fails: ${firstLine(failures[0].message)}`
  if (expected_failures[0]) return `fails while its test is let pass: ${firstLine(expected_failures[0].message)}`
  return `does not run: ${skip_reason ?? 'none of its checks on outputs ran'}`
}

export function compareStanding(then: GateEntry, now: GateEntry): Remark[] {
  const remarks: Remark[] = []
  const isRed = ({ failures }: GateEntry): boolean => failures.length > 0
  if (hasPassed(then)) {
    if (!hasPassed(now)) remarks.push(['regression', `it passed, and now ${howItEnds(now)}`])
  } else if (then.status === 'measured') {
    remarks.push(['unknown', `the base has no verdict on it, and it now ${hasPassed(now) ? 'passes' : howItEnds(now)}`])
  } else if (hasPassed(now)) {
    remarks.push(['other', `it ${then.status === 'failed' ? 'failed' : 'did not run'}, and now passes`])
  } else if (isRed(now)) {
    remarks.push(isRed(then) ? ['other', 'it failed in the base too'] : ['broken', `it now ${howItEnds(now)}`])
  } else if (isRed(then) || (then.status === 'failed' && now.status !== 'failed')) {
    remarks.push(['weakening', `it failed, and now ${howItEnds(now)}`])
  }

  const keyOf = ({ kind, check }: Finding): string => JSON.stringify([kind, check])
  const known = new Set(then.findings.map(keyOf))
  // The line above, or the one on its checks, has said these.
  const isSaid = ({ kind, check }: Finding): boolean =>
    kind === 'expectedFailure' || (kind === 'skipped' && (check !== null || !hasPassed(now)))
  for (const finding of now.findings.filter((one) => !known.has(keyOf(one)) && !isSaid(one)))
    remarks.push(['weakening', `new: ${firstLine(finding.message)}`])

  // The name of a CPU device is the processor's, which is said once for the run.
  const [before, after] = [then, now].map(({ devices }) =>
    [...new Set(devices.map((one) => (one.kind === 'cpu' ? 'the CPU' : describeDevice(one))))].sort().join(', '),
  )
  if (before && after && before !== after) remarks.push(['other', `it ran on ${before}, and now on ${after}`])
  if (then.kind === 'matcher' && then.gpu && !now.gpu) remarks.push(['weakening', 'it is no longer a GPU test'])
  return remarks
}
