// What a gate adds when its reference answers from a file: it approves answers, and says where a failure comes from.
import { resolve } from 'node:path'
import { updatesSnapshots } from '../../../backends/approved/index.ts'
import { storedIn } from '../../../backends/stored.ts'
import { GateInputError } from '../../../base/errors.ts'
import { showPath } from '../../../formats/files.ts'
import type { Gate } from '../../engine/gate.ts'
import type { AgreementOptions } from '../options.ts'
import { approving, holding } from './approved.ts'
import type { Planner } from './plan.ts'
import { onRecording } from './recording.ts'
import { notesOf, type Told, withChanges } from './told.ts'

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
      if (stored.kind === 'recording') return onRecording(plan, options, session, stored)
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
