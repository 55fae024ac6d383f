// What a red check advises, besides a wider limit.
import type { Backend } from '../../backends/backend.ts'
import { graphSideOf } from '../../backends/onnx/side.ts'
import { otherFileOf } from '../../backends/other-file.ts'
import { MAX_MESSAGE_LINES, shorten } from '../../base/text.ts'
import type { Outcome } from '../engine/result.ts'
import type { AgreementCheck } from './checks.ts'
import type { JudgedRun } from './figures.ts'
import type { AgreementOptions } from './options.ts'

const EXPLAIN = 'For the cause, give the same options to explainDisagreement() or model-gates explain.'
const REPAIR = 'For a mix of the two files that passes, to repairModel() or model-gates repair.'

/** Nothing where a side does not say what it is, since little could then be compared. */
export async function nextStepsFor({ reference, candidate }: AgreementOptions): Promise<string | undefined> {
  if (!reference.identity || !candidate.identity) return undefined
  const areBoth = (isFormat: (backend: Backend) => unknown): unknown => isFormat(reference) && isFormat(candidate)
  if (!areBoth(graphSideOf) && !areBoth(otherFileOf)) return EXPLAIN
  const [theirs, ours] = [await reference.identity(), await candidate.identity()].map(({ files }) => files?.[0])
  return theirs === ours ? EXPLAIN : `${EXPLAIN} ${REPAIR}`
}

/** A check that prepares the others names its own cause. */
export function withNextSteps(check: AgreementCheck, run: JudgedRun): Outcome {
  const outcome = check.judge(run)
  if (outcome.status !== 'failed' || check.preparatory || !run.nextSteps || run.verdicts.length === 0) return outcome
  return { ...outcome, message: `${shorten(outcome.message, MAX_MESSAGE_LINES - 1)}\n  ${run.nextSteps}` }
}
