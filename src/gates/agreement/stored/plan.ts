import { readChoice } from '../../../backends/device.ts'
import { isGateInputError } from '../../../base/errors.ts'
import { flawIn } from '../../../kinds/flaw.ts'
import type { Plan } from '../../engine/gate.ts'
import type { Findings, Outcome } from '../../engine/result.ts'
import type { Session } from '../../engine/session.ts'
import type { AgreementOptions } from '../options.ts'

export type Planner<Figures> = (options: AgreementOptions, session: Session) => Plan<Figures>

/** `around` is given each check's own `run`, and `amend` the plan's own findings. */
export function wrapPlan<Figures>(
  plan: Plan<Figures>,
  around: (run: () => Promise<Outcome>, index: number) => Promise<Outcome>,
  amend: (findings: Findings<Figures>) => Findings<Figures>,
): Plan<Figures> {
  const checks = plan.checks.map((check, index) => ({ ...check, run: () => around(() => check.run(), index) }))
  return { ...plan, checks, findings: () => amend(plan.findings()) }
}

export const isFlawedReference = (error: unknown): boolean => isGateInputError(error) && flawIn(error) !== undefined

export const inRelease = (): boolean => readChoice('MODEL_GATES_RELEASE', ['0', '1']) === '1'
