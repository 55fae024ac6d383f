import type { Awaitable, Backend } from '../../backends/backend.ts'
import { GateInputError, isDoesNotFit, isGateInputError, messageOf } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { formatCount, printable, printableLines } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { type Meter, meterFor } from '../../kinds/compare.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Compared, Fault, Side } from '../../kinds/kind.ts'
import {
  type BySide,
  type CallTask,
  nounOf,
  type Pair,
  type Sides,
  Skip,
  type StreamTask,
  type Task,
} from '../../tasks/task.ts'
import type { Shard } from '../engine/result.ts'
import { asReference, fromReference, Session, underTest } from '../engine/session.ts'
import type { Graded } from './accuracy.ts'
import { textOf } from './case-text.ts'
import { type Called, Caller, type CallTimes } from './caller.ts'
import type { Fed } from './same-input.ts'
import { deal } from './queries.ts'

/** One case, measured. It is plain JSON, so that parts can be joined. */
export interface CaseRow extends Pick<Case, 'suite' | 'index'>, Fed {
  /** Its place among all the cases, from 0. */
  position: number
  query?: true
  /** Its text, query or file name. */
  text?: string | undefined
  /** Why it was left out. It then has no measures. */
  skipped?: string
  /** Only the candidate refused it. */
  refused?: true
  /** Of a stream that was skipped: how many outputs it stands for. */
  outputs?: number
  /** One for each output, or for each part of one. */
  measures: Compared[]
  /** How the two sides read it could not be compared. */
  unshown?: true
  /** How the two sides' settings differ, which every case repeats. */
  otherSettings?: string
  /** What its task left out. */
  notes?: string[]
  /** The candidate in a batch, against itself alone. */
  inBatch?: Compared[]
  /** A side that is replayed from a recording has none. */
  times?: Partial<BySide<CallTimes>>
  answers?: Graded | undefined
  /** What the task's survey keeps of it. */
  seen?: unknown
  /** `measures` again, with each fault planted in the candidate's output. */
  planted?: Record<string, Compared[]>
  /** `answers` again, likewise. */
  plantedAnswers?: Record<string, Graded>
}

export interface Work {
  task: Task
  cases: Case[]
  /** The gate's options, for the task, and what the kind reads and measures by. */
  options: object
  measuring: object
  shard?: Shard | undefined
  /** Sees each pair of outputs, before it is dropped. */
  watch?(one: Case, pair: Pair): void
}

export interface Candidate {
  backend: Backend
  /** Also compare each case alone with itself in a batch of this many. */
  batchSize?: number | undefined
  plantFaults?: boolean
}

/**
 * The one loop over pairs of outputs. It gives each candidate's rows. The reference opens once, and the candidates in
 * turn; the last stays open. A reference's output is kept for the next candidate, unless it is a stream.
 */
export async function* measurePairs(
  session: Session,
  work: Work,
  reference: Backend,
  candidates: Candidate[],
): AsyncGenerator<CaseRow[]> {
  const { task, cases, shard } = work
  const kept = candidates.length > 1 ? new Map<Case, Called>() : undefined
  for (const [turn, candidate] of candidates.entries()) {
    if (turn > 0) await session.release(underTest('candidate', candidates[turn - 1]!.backend))
    const sides = await openSides(session, task, reference, candidate)
    const { batchSize } = candidate
    const caller = 'call' in task ? new Caller({ ...work, task }, sides, kept) : undefined
    const newFaults = (): Faults => Object.entries(candidate.plantFaults ? task.kind.faults(work.measuring) : {})
    let faults = newFaults()
    const mine = deal(cases, shard, batchSize)
    const rows: CaseRow[] = []
    let batch: Alone[] = []
    const meters = new Meters(work)

    for (const [at, { one, position, last }] of mine.entries()) {
      sides.step(`${nounOf(task)} ${formatCount(at + 1)} of ${formatCount(mine.length)}`)
      const place = {
        position,
        suite: one.suite,
        index: one.index,
        text: textOf(task, one),
        ...(one.role === 'query' && { query: true as const }),
      }
      const row: CaseRow = { ...place, measures: [] }
      try {
        if (caller) {
          const { facts, ...pair } = await caller.pair(one, position)
          Object.assign(row, facts)
          work.watch?.(one, pair)
          const planted = await addPair(row, pair, meters, faults)
          if (task.survey) row.seen = task.survey.see(one, pair.reference, sides)
          if (planted) {
            row.answers = caller.answers(one, pair)
            for (const [name, output] of row.answers ? planted : [])
              (row.plantedAnswers ??= {})[name] = caller.answers(one, { ...pair, candidate: output })!
            batch.push({ one, row, output: pair.candidate })
          }
        } else {
          // A stream's faults start afresh, so that no output is swapped with another case's.
          faults = newFaults()
          for await (const found of (task as StreamTask).pairs(one, sides, work.options)) {
            if ('mismatch' in found) row[found.inSettings ? 'otherSettings' : 'mismatch'] = found.mismatch
            else if ('unshown' in found) row.unshown = true
            else if ('note' in found) (row.notes ??= []).push(found.note)
            else if (isFlaw(found)) row.measures.push(found)
            else {
              work.watch?.(one, found)
              await addPair(row, found, meters, faults)
            }
          }
        }
        rows.push(row)
      } catch (error) {
        if (!(error instanceof Skip)) throw error
        const { message: skipped, by, outputs, fed } = error
        const known = given({ mismatch: row.mismatch, refused: by === 'candidate' || undefined, outputs } as const)
        rows.push({ ...place, ...known, ...fed, skipped, measures: [] })
      }
      if (!last) continue
      // A batch of one would be the same call again, but a search needs every vector.
      if (batchSize && batch.length > (one.role ? 0 : 1)) await addBatch(batch, caller!, meters)
      batch = []
    }
    meters.finish()
    yield rows.sort((a, b) => a.position - b.position)
  }
}

export async function openSides(
  session: Session,
  task: Task,
  reference: Backend,
  { backend, batchSize }: Candidate,
): Promise<Sides> {
  const seat = underTest('candidate', backend)
  const models = {
    candidate: await session.open(seat, ...task.needs),
    reference: await session.open(asReference(reference), ...task.needs),
  }
  if (batchSize) await session.open(seat, (task as CallTask).batch!.needs)
  const step = (progress: string): void => {
    session.signal.throwIfAborted()
    session.progress(progress)
  }
  const { truncate } = session
  const pause = (): Promise<void> => session.pause()
  const call: Sides['call'] = (side, id, work) => pause().then(() => callSide(side, id, work, truncate))
  return { ...models, call, truncate, step, pause }
}

type Faults = [name: string, Fault<unknown>][]

/** A meter for the candidate's own outputs, one for its batches, and one for each fault. */
class Meters {
  readonly #work: Work
  readonly #byRun = new Map<string, Meter>()

  constructor(work: Work) {
    this.#work = work
  }

  of(run: string): Meter {
    if (!this.#byRun.has(run)) this.#byRun.set(run, meterFor(this.#work.task.kind, this.#work.measuring))
    return this.#byRun.get(run)!
  }

  finish(): void {
    for (const meter of this.#byRun.values()) meter.finish()
  }
}

/** Gives the candidate's output under each fault, or `false` when it was flawed. */
async function addPair(row: CaseRow, pair: Pair, meters: Meters, faults: Faults): Promise<[string, unknown][] | false> {
  const measure = (run: string, candidate: unknown): Compared[] =>
    meters.of(run).measure(pair.id, candidate, pair.reference, row.position)
  const measures = measure('alone', pair.candidate)
  for (const one of measures) row.measures.push(isFlaw(one) || !pair.name ? one : await pair.name(one))
  if (measures.some(isFlaw)) return false
  const planted = faults.map(([name, plant]): [string, unknown] => [name, plant(pair.candidate)])
  for (const [name, output] of planted) ((row.planted ??= {})[name] ??= []).push(...measure(name, output))
  return planted
}

interface Alone {
  one: Case
  row: CaseRow
  output: unknown
}

async function addBatch(batch: Alone[], caller: Caller, meters: Meters): Promise<void> {
  const outputs = await caller.batch(batch.map(({ one }) => one))
  for (const [at, { one, row, output }] of batch.entries())
    row.inBatch = meters.of('in a batch').measure(one.id, outputs[at], output, row.position)
}

async function callSide<T>(side: Side, id: string, call: () => Awaitable<T>, truncate: boolean): Promise<T> {
  const place = `on ${printable(id)}`
  try {
    return await (side === 'reference' ? fromReference(place, call) : call())
  } catch (cause) {
    const reason = printableLines(messageOf(cause), 24)
    if (isDoesNotFit(cause) && truncate)
      throw new GateInputError(`truncate is set, and the ${side} could not cut its input ${place}: ${reason}`, {
        cause,
      })
    if (isDoesNotFit(cause))
      throw new Skip(`it does not fit the ${side}: ${printable(messageOf(cause), 200)}`, { by: side })
    if (!isGateInputError(cause)) throw new Error(`the candidate failed ${place}: ${reason}`, { cause })
    throw reason.includes(place) ? cause : new GateInputError(`the ${side} ${place}: ${reason}`, { cause })
  }
}
