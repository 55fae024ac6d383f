import type { Session } from '../engine/session.ts'
import type { AgreementRun } from './part.ts'

/** What each run of the gate has measured, case by case, which is more than its result holds. */
export const measuredRuns = new WeakMap<Session, AgreementRun>()
