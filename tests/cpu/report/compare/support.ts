import type { Gate } from '../../../../src/gates/engine/gate.ts'
import { GateRun } from '../../../../src/gates/engine/run.ts'
import { compareReports } from '../../../../src/report/compare/index.ts'
import type { GateFacts, Report } from '../../../../src/report/report.ts'
import { reportOf, suite } from '../support.ts'

/** A gate that has really run, as its suite would leave it. */
export async function entry(gate: Gate<any, any>, options: object, name = 'gate'): Promise<GateFacts> {
  const run = new GateRun(gate, options)
  for (const index of run.checkNames.keys()) await run.runCheck(index)
  await run.session.close()
  return suite(name, run.result(), { terms: await run.terms(), processors: ['one'] })
}

/** A report as it is read from its file, written on this day of a month. */
export function dated(report: Report, day: number): Report {
  return JSON.parse(JSON.stringify({ ...report, created_at: `2026-01-0${day}T00:00:00.000Z` }))
}

type Side = GateFacts | GateFacts[] | Report

/** Each change, as "weight: message". */
export async function changes(base: Side, now: Side): Promise<string[]> {
  const read = (side: Side, day: number) => dated('format' in side ? side : reportOf([side].flat()), day)
  const comparison = await compareReports(read(base, 1), read(now, 2))
  return comparison.changes.map(({ weight, message }) => `${weight}: ${message}`)
}
