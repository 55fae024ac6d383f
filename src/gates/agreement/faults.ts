import { isMeasure, judgeEach } from '../../kinds/judge.ts'
import type { Compared } from '../../kinds/kind.ts'
import type { Strength } from '../engine/result.ts'
import { NO_EFFECT } from '../engine/strength.ts'
import { accuracyLimit, judgeAccuracy } from './accuracy.ts'
import type { CaseRow } from './pairs.ts'
import { type AgreementRun, taskOf } from './part.ts'

/** Each fault's measures over the whole run. They were planted in the outputs as those arrived, so no model runs again. */
export function plantedRuns(rows: CaseRow[]): { name: string; cases: Compared[] }[] {
  const names = Object.keys(rows.find(({ planted }) => planted)?.planted ?? {})
  return names.map((name) => ({ name, cases: rows.flatMap((row) => row.planted?.[name] ?? row.measures) }))
}

export function judgeFaults({ rows, settings }: AgreementRun): Strength['faults'] {
  const healthy = rows.flatMap((row) => row.measures).filter(isMeasure)
  return plantedRuns(rows).map(({ name, cases }) => {
    const unchanged = cases.every((one, at) => isMeasure(one) && one.error === healthy[at]?.error)
    // A tensor's error is that of its finite values, so a NaN leaves it as it was.
    if (unchanged && !cases.some((one) => 'nanAt' in one)) return { name, status: 'not-run', message: NO_EFFECT }
    const verdicts = judgeEach(taskOf(settings).kind, cases, settings.limits, undefined, settings.unit)
    const limit = accuracyLimit(settings.limits)
    const answered = rows.map((row) => ({ ...row, answers: row.plantedAnswers?.[name] }))
    const accuracy =
      limit === undefined || verdicts.some(({ pass }) => !pass) ? [] : [judgeAccuracy(answered, limit, false)]
    const all = [...verdicts, ...accuracy.map(({ status, message }) => ({ pass: status === 'passed', message }))]
    const { pass, message } = all.find((verdict) => !verdict.pass) ?? all.at(-1)!
    return { name, status: pass ? 'missed' : 'caught', message: message.split('\n')[0]! }
  })
}
