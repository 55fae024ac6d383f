// Every step of a search is a run of the agreement gate itself, so it is judged as the user's gate judges.
import { GPU_SKIP_NOTE } from '../backends/device.ts'
import { GateInputError } from '../base/errors.ts'
import { largest, sum } from '../base/statistics.ts'
import type { Case } from '../formats/manifest.ts'
import { agreementGate, type AgreementResult } from '../gates/agreement/gate.ts'
import type { AgreementOptions } from '../gates/agreement/options.ts'
import type { CaseRow } from '../gates/agreement/pairs.ts'
import { INQUIRY, type Inquiry } from '../gates/engine/inquiry.ts'
import { GateRun } from '../gates/engine/run.ts'
import { isFlaw } from '../kinds/flaw.ts'
import type { Sides, Task } from '../tasks/task.ts'

export interface GateTrial {
  result: AgreementResult
  cases: Case[]
  /** One for each of `cases`. There are none, and no `task`, when the candidate threw. */
  rows: CaseRow[]
  task: Task | undefined
  /** How far off the candidate is, on a scale on which independent errors about add up. Infinite for a broken one. */
  loss: number
}

export interface TrialHooks {
  pick?: ((cases: Case[]) => Case[]) | undefined
  /** Called while both sides are open. */
  inspect?: (measured: { task: Task; cases: Case[]; rows: CaseRow[]; sides: Sides }) => Promise<void>
}

export async function runTrial(label: string, options: AgreementOptions, hooks: TrialHooks = {}): Promise<GateTrial> {
  const seen: Pick<GateTrial, 'cases' | 'rows' | 'task'> = { cases: [], rows: [], task: undefined }
  const inquiry: Inquiry<CaseRow> = {
    pick: (cases) => (seen.cases = hooks.pick?.(cases) ?? cases),
    async see({ task, rows, sides }) {
      Object.assign(seen, { task, rows })
      await hooks.inspect?.({ task, cases: seen.cases, rows, sides })
    },
  }
  const run = new GateRun(agreementGate, { ...options, [INQUIRY]: inquiry } as AgreementOptions, label, false)
  if (run.optedOut) throw new GateInputError(`${label}: ${GPU_SKIP_NOTE}`)
  try {
    for (const index of run.checkNames.keys()) await run.runCheck(index)
  } finally {
    await run.session.close()
  }
  // Also after a time-out, which says nothing of the candidate.
  run.session.signal.throwIfAborted()
  const result = run.result()
  return { ...seen, result, loss: lossOf(result, seen.rows) }
}

function lossOf({ measured }: AgreementResult, rows: CaseRow[]): number {
  const [alone, batched] = [rows.flatMap(({ measures }) => measures), rows.flatMap(({ inBatch }) => inBatch ?? [])]
  // One less a cosine is a square already.
  const power = 'minCosine' in measured ? 1 : 2
  const mean = (some: typeof alone): number =>
    sum(some.map((one) => (isFlaw(one) ? Infinity : one.error ** power))) / Math.max(1, some.length)
  if (alone.length === 0 || Object.values(measured).every((one) => one === undefined)) return Infinity
  const loss = Number(measured.maxMeanKl ?? mean(alone)) + mean(batched)
  return Number.isNaN(loss) ? Infinity : loss
}

/** The first line of the first check that failed. */
export function failureOf({ checks }: AgreementResult): string {
  return checks.find(({ status }) => status === 'failed')?.message.split('\n')[0] ?? 'nothing was checked'
}

/** A gate's options for a step of a search, which times nothing. */
export const untimed = (options: AgreementOptions): AgreementOptions => ({
  ...options,
  maxLatencyRatio: undefined,
  latencyBudget: undefined,
})

/** A measured case's largest error. */
export const errorOf = ({ measures }: CaseRow): number =>
  largest(measures, (one) => (isFlaw(one) ? Number.MAX_VALUE : one.error))

export const LATENCY_CHECK = 'keeps the latency limit'

export const failedChecks = ({ checks }: AgreementResult): string[] =>
  checks.filter(({ status }) => status === 'failed').map(({ name }) => name)
