import { openApproved } from '../../../backends/approved/answers.ts'
import { Approval } from '../../../backends/approved/approval.ts'
import type { ApprovedHeader } from '../../../backends/approved/file.ts'
import { changesSince, headerOf, makerOf } from '../../../backends/approved/maker.ts'
import type { Backend } from '../../../backends/backend.ts'
import { GateInputError, isGateInputError, messageOf } from '../../../base/errors.ts'
import { showPath } from '../../../formats/files.ts'
import { once, type Plan } from '../../engine/gate.ts'
import { failed, type Outcome, passed } from '../../engine/result.ts'
import { type Session, underTest } from '../../engine/session.ts'
import type { AgreementOptions } from '../options.ts'
import { inRelease, isFlawedReference, type Planner, wrapPlan } from './plan.ts'
import { type Told, withChanges, withFooter, withTold } from './told.ts'

/** Holds the candidate to the file. */
export function holding<Figures>(
  plan: Planner<Figures>,
  options: AgreementOptions,
  session: Session,
  path: string,
): Plan<Figures> {
  const told: Told = { file: showPath(path) }
  const used = new Set<ApprovedHeader>()
  const reference: Backend = {
    ...options.reference,
    open: ({ truncate = false }) => openApproved(path, truncate, (header) => used.add(header)),
  }
  const compare = once(async () => {
    const { device } = await session.open(underTest('candidate', options.candidate))
    const now = await makerOf(options.candidate, device)
    told.changes = [...new Set([...used].flatMap((then) => changesSince(then, now)))]
  })
  async function explained(run: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await run().catch(async (cause: unknown) => {
      if (isGateInputError(cause) || used.size === 0 || session.signal.aborted) throw cause
      await compare()
      throw new Error(withChanges(failed(messageOf(cause)), told).message, { cause })
    })
    if (used.size > 0) await compare()
    return withChanges(outcome, told)
  }
  return wrapPlan(plan({ ...options, reference }, session), explained, (findings) => withTold(findings, told))
}

/** Runs the gate with the candidate's own answers as the reference, and writes those only if no check fails. */
export function approving<Figures>(
  plan: Planner<Figures>,
  options: AgreementOptions,
  session: Session,
  path: string,
): Plan<Figures> {
  const told: Told = { file: showPath(path) }
  const notWritten = `${told.file} was not written`
  let taken: { approval: Approval; onRecord: (() => void) | undefined } | undefined
  const reference: Backend = {
    name: options.reference.name,
    async open({ truncate = false, onRecord }) {
      const live = await session.open(underTest('candidate', options.candidate))
      taken = { approval: new Approval(path, await headerOf(options.candidate, live)), onRecord }
      return taken.approval.abilities(live, truncate)
    },
  }
  const own = plan({ ...options, reference }, session)

  // `-t` can pick one check, and all of them must hold before anything is written.
  const approve = once(async (): Promise<Outcome[]> => {
    if (inRelease()) {
      throw new GateInputError(
        `${notWritten}: a run that approves answers checks nothing, so it cannot be a release. Run without -u, update: true or --update.`,
      )
    }
    const outcomes: Outcome[] = []
    for (const check of own.checks) outcomes.push(await check.run().catch((cause: unknown) => blame(cause, notWritten)))
    const failure = outcomes.find(({ status }) => status === 'failed')
    if (failure) {
      const footer = `  ${notWritten}. Both sides of this run were the candidate, which must pass against its own answers.`
      return outcomes.map((one) => withFooter(one.status === 'failed' ? one : failure, [footer]))
    }
    told.written = await taken!.approval.write(session.signal)
    taken!.onRecord?.()
    return outcomes.map((one, at) =>
      one.status === 'passed' && !own.checks[at]!.preparatory ? passed(`not checked: ${told.file} was written`) : one,
    )
  })
  return wrapPlan(
    own,
    async (_, index) => (await approve())[index]!,
    (findings) => withTold(findings, told),
  )
}

/** While answers are approved, the reference is the candidate, so what is wrong with it is red and not misuse. */
function blame(cause: unknown, notWritten: string): never {
  const said = messageOf(cause).replace(/\bthe reference\b/, 'the candidate')
  const isCandidates = isFlawedReference(cause) || /^the reference (failed|gave) /.test(messageOf(cause))
  const Kind = isGateInputError(cause) && !isCandidates ? GateInputError : Error
  const message = isCandidates || /^the reference\b/.test(messageOf(cause)) ? said : messageOf(cause)
  throw new Kind(`${message}\n  ${notWritten}.`, { cause })
}
