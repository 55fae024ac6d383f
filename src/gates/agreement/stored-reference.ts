// What a gate adds when its reference answers from a file: it approves answers, and says where a failure comes from.
import { resolve } from 'node:path'
import { HOW_TO_APPROVE, openApproved } from '../../backends/approved/answers.ts'
import { Approval, type Written } from '../../backends/approved/approval.ts'
import type { ApprovedHeader } from '../../backends/approved/file.ts'
import { updatesSnapshots } from '../../backends/approved/index.ts'
import { changesSince, headerOf, makerOf } from '../../backends/approved/maker.ts'
import type { Backend } from '../../backends/backend.ts'
import { readChoice } from '../../backends/device.ts'
import { storedIn } from '../../backends/stored.ts'
import { GateInputError, isGateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { formatCount, MAX_MESSAGE_LINES, plural, printable, shorten } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { flawIn } from '../../kinds/flaw.ts'
import { type Gate, once, type Plan } from '../engine/gate.ts'
import { type Findings, type Outcome, passed } from '../engine/result.ts'
import { type Session, underTest } from '../engine/session.ts'
import type { AgreementOptions } from './options.ts'

/** What a run learnt of its approved answers. A part keeps it in its data, as `approval`. */
interface Told {
  file: string
  /** What has changed since they were approved. Absent until they have been opened. */
  changes?: string[]
  written?: Written
}

type Planner<Figures> = (options: AgreementOptions, session: Session) => Plan<Figures>

export function withStoredReference<Figures extends object>(
  gate: Gate<AgreementOptions, Figures>,
): Gate<AgreementOptions, Figures> {
  const plan: Planner<Figures> = (options, session) => gate.plan(options, session)
  return {
    ...gate,
    plan(options, session) {
      refuseMisuse(options)
      const stored = storedIn(options.reference)
      if (!stored) return plan(options, session)
      if (stored.kind === 'recording') return namingRecording(plan(options, session), stored.path)
      return ((stored.update ?? updatesSnapshots()) ? approving : holding)(plan, options, session, stored.path)
    },
    join(data) {
      const joined = gate.join!(data)
      const told = data.flatMap((part) => (part as { approval?: Told }).approval ?? [])
      if (told.length === 0) return joined
      const changes = [...new Set(told.flatMap(({ changes = [] }) => changes))]
      const checks = joined.checks.map((check) => ({ ...check, ...withChanges(check, { ...told[0]!, changes }) }))
      return { ...joined, checks, notes: [...told.flatMap(notesOf), ...(joined.notes ?? [])] }
    },
  }
}

function refuseMisuse({ reference, candidate, maxLatencyRatio }: AgreementOptions): void {
  const refuse = (problem: string): never => {
    throw new GateInputError(`backend agreement: ${problem}`)
  }
  const [ours, theirs] = [storedIn(reference), storedIn(candidate)]
  if (theirs?.kind === 'approved') refuse('approved() is a reference, and the candidate is the model itself')
  if (ours?.kind === 'approved' && maxLatencyRatio !== undefined)
    refuse('maxLatencyRatio needs real timings, and approved answers have none')
  if (!ours || !theirs || resolve(ours.path) !== resolve(theirs.path)) return
  if (ours.kind === 'approved' || theirs.kind !== 'recording' || ours.source !== theirs.source)
    refuse(
      `both sides are recorded in ${showPath(ours.path)}, so each would get the other's answers. Give each its own file.`,
    )
}

/** `around` is given each check's own `run`. */
function wrapChecks<Figures>(
  plan: Plan<Figures>,
  around: (run: () => Promise<Outcome>, index: number) => Promise<Outcome>,
  told?: Told,
): Plan<Figures> {
  const checks = plan.checks.map((check, index) => ({ ...check, run: () => around(() => check.run(), index) }))
  return { ...plan, checks, findings: () => (told ? withTold(plan.findings(), told) : plan.findings()) }
}

const isFlawedReference = (error: unknown): boolean => isGateInputError(error) && flawIn(error) !== undefined

function namingRecording<Figures>(plan: Plan<Figures>, path: string): Plan<Figures> {
  return wrapChecks(plan, (run) =>
    run().catch((cause: unknown) => {
      if (!isFlawedReference(cause)) throw cause
      const advice = `The reference answers from ${showPath(path)}. Mend its backend, and run again where that is. If this stays, delete the file.`
      throw new GateInputError(`${messageOf(cause)}\n  ${advice}`, { cause })
    }),
  )
}

/** Holds the candidate to the file. */
function holding<Figures>(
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
    const outcome = await run().catch((error: unknown) => {
      if (isGateInputError(error) || used.size === 0 || session.signal.aborted) throw error
      return { status: 'failed' as const, message: messageOf(error) }
    })
    if (used.size > 0) await compare()
    return withChanges(outcome, told)
  }
  return wrapChecks(plan({ ...options, reference }, session), explained, told)
}

/** Runs the gate with the candidate's own answers as the reference, and writes those only if no check fails. */
function approving<Figures>(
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
    if (readChoice('MODEL_GATES_RELEASE', ['0', '1']) === '1') {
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
  return wrapChecks(own, async (_, index) => (await approve())[index]!, told)
}

/** While answers are approved, the reference is the candidate, so what is wrong with it is red and not misuse. */
function blame(cause: unknown, notWritten: string): never {
  const said = messageOf(cause).replace(/\bthe reference\b/, 'the candidate')
  const isCandidates = isFlawedReference(cause) || /^the reference (failed|gave) /.test(messageOf(cause))
  const Kind = isGateInputError(cause) && !isCandidates ? GateInputError : Error
  const message = isCandidates || /^the reference\b/.test(messageOf(cause)) ? said : messageOf(cause)
  throw new Kind(`${message}\n  ${notWritten}.`, { cause })
}

const CHANGES_SHOWN = 4

function withChanges(outcome: Outcome, { file, changes, written }: Told): Outcome {
  if (outcome.status !== 'failed' || !changes || written) return outcome
  const rest = changes.slice(CHANGES_SHOWN).join('; ')
  const shown = [...changes.slice(0, CHANGES_SHOWN), ...(rest ? [printable(rest, 400)] : [])]
  const unchanged =
    "no change shows in the candidate's runtime, files, settings or processor. Look at the code or the server around its model"
  return withFooter(outcome, [
    ...(shown.length > 0 ? shown : [unchanged]).map((change) => `  Since the approval, ${change}`),
    `  Approved answers: ${file}. If the change is meant, ${HOW_TO_APPROVE}.`,
  ])
}

function withFooter(outcome: Outcome, footer: string[]): Outcome {
  const message = [shorten(outcome.message, MAX_MESSAGE_LINES - footer.length - 1), '', ...footer].join('\n')
  return { ...outcome, message }
}

function notesOf({ file, changes = [], written }: Told): string[] {
  if (!written) return changes.map((change) => `since the approval, ${change}`)
  const { added, changed, same, others } = written
  const counts = `${plural(added, 'new answer')}, ${formatCount(changed)} changed, ${formatCount(same)} as before`
  const kept = `${file} keeps ${plural(others, 'answer')} that this run did not ask for. To drop those, delete it and approve again`
  return [
    `${file} was written (${counts}), so nothing was checked. Review it, and commit it`,
    ...(others > 0 ? [kept] : []),
  ]
}

function withTold<Figures>(findings: Findings<Figures>, told: Told): Findings<Figures> {
  const { shard, notes = [] } = findings
  return {
    ...findings,
    notes: [...notesOf(told), ...notes],
    ...(isRecord(shard?.data) && { shard: { ...shard, data: { ...shard.data, approval: told } } }),
  }
}
