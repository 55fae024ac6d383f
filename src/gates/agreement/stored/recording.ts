import { isDeepStrictEqual } from 'node:util'
import type { Backend } from '../../../backends/backend.ts'
import { GateInputError, isGateInputError, messageOf } from '../../../base/errors.ts'
import { showPath } from '../../../formats/files.ts'
import type { Blocker } from '../../engine/blockers.ts'
import type { Plan } from '../../engine/gate.ts'
import type { Outcome } from '../../engine/result.ts'
import type { Session } from '../../engine/session.ts'
import type { AgreementOptions } from '../options.ts'
import { inRelease, isFlawedReference, type Planner, wrapPlan } from './plan.ts'

/** Names the recording behind a broken reference, and watches that the model under test does not fill it. */
export function onRecording<Figures>(
  plan: Planner<Figures>,
  options: AgreementOptions,
  session: Session,
  { path, source }: { path: string; source: Backend },
): Plan<Figures> {
  const file = showPath(path)
  const instead = 'To hold a model to its own earlier answers, use approved()'
  const notes = new Set<string>()
  // Nothing shows when such a recording was filled: it may have been from the model as it is now.
  const followsCandidate: Blocker = {
    kind: 'sameModel',
    message: `the same model is on both sides: ${file} is a recording of the candidate, and follows it. ${instead}`,
  }
  let isOwn = false
  const reference: Backend = {
    ...options.reference,
    async open(context) {
      isOwn = await isCandidate(source, options)
      if (!isOwn) return options.reference.open(context)
      function onRecord(): void {
        // A release that was blocked for recording would pass when it was run again, against the same wrong answers.
        if (inRelease())
          throw new GateInputError(`a release does not fill ${file} from the model under test. ${instead}.`)
        notes.add(`${file} was filled from the model under test, so those answers checked nothing. ${instead}`)
        context.onRecord?.()
      }
      return options.reference.open({ ...context, onRecord })
    },
  }
  const naming = (run: () => Promise<Outcome>): Promise<Outcome> =>
    run().catch((cause: unknown) => {
      if (isOwn && isGateInputError(cause) && cause.message.includes('Nothing is recorded'))
        throw new GateInputError(`${cause.message}\n  But it is a recording of the candidate. ${instead}.`, { cause })
      if (!isFlawedReference(cause)) throw cause
      const advice = `The reference answers from ${file}. Fix its backend, and run again where that is. If this stays, delete the file.`
      throw new GateInputError(`${messageOf(cause)}\n  ${advice}`, { cause })
    })
  return wrapPlan(plan({ ...options, reference }, session), naming, (findings) => ({
    ...findings,
    notes: [...notes, ...(findings.notes ?? [])],
    ...(isOwn && !options.batchSize && { blockers: [followsCandidate, ...(findings.blockers ?? [])] }),
  }))
}

async function isCandidate(source: Backend, { candidate, gpu }: AgreementOptions): Promise<boolean> {
  if (gpu || source.device !== candidate.device) return false
  if (source === candidate) return true
  if (!source.identity || !candidate.identity) return false
  return isDeepStrictEqual(await source.identity(), await candidate.identity())
}
