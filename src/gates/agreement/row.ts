import { GateInputError, isDoesNotFit, isGateInputError, messageOf } from '../../base/errors.ts'
import { printable, printableLines } from '../../base/text.ts'
import { isMeasured, type Measure } from '../../kinds/distribution/measure.ts'
import { fromReference } from '../engine/session.ts'

/** One case or one text, measured. It is plain JSON, so that parts can be joined. */
export interface AgreementRow {
  /** Its place among all the cases, from 0. */
  position: number
  suite: string
  index: number | string
  /** Why it was left out. It then has no measures. */
  skipped?: string
  /** One for a case, and one for each position of a text. */
  measures: Measure[]
  /** The candidate in a batch, against itself alone. */
  inBatch?: Measure
  /** On a text that the two sides read differently: how. */
  tokenFault?: string
  answers?: { expected: string; reference: string; candidate: string }
  /** A side that is replayed from a recording has none. */
  times?: Partial<BySide<{ prepare: number; call: number }>>
  /** `measures` again, with each fault planted in the candidate's output. */
  planted?: Record<string, Measure[]>
}

export type Side = 'reference' | 'candidate'
export type BySide<T> = Record<Side, T>

/** Calls one side. Its error gains the side and the case; a reference's becomes misuse. */
export async function callSide<T>(side: Side, id: string, call: () => T | Promise<T>): Promise<T> {
  const place = `on ${printable(id)}`
  try {
    return await (side === 'reference' ? fromReference(place, call) : call())
  } catch (cause) {
    const reason = printableLines(messageOf(cause), 24)
    if (isDoesNotFit(cause)) throw new Skip(`it does not fit the ${side}: ${printable(messageOf(cause), 200)}`)
    if (!isGateInputError(cause)) throw new Error(`the candidate failed ${place}: ${reason}`, { cause })
    throw reason.includes(place) ? cause : new GateInputError(`the ${side} ${place}: ${reason}`, { cause })
  }
}

/** Ends one case, and not the gate. */
export class Skip extends Error {}

/** The row, or the same row as skipped. */
export async function orSkipped(
  row: Pick<AgreementRow, 'position' | 'suite' | 'index'>,
  measure: () => Promise<Omit<AgreementRow, 'position' | 'suite' | 'index'>>,
): Promise<AgreementRow> {
  try {
    return { ...row, ...(await measure()) }
  } catch (error) {
    if (error instanceof Skip) return { ...row, skipped: error.message, measures: [] }
    throw error
  }
}

/** JSON carries an infinite KL as a string. */
export function reviveRow(row: AgreementRow): AgreementRow {
  const revive = (one: Measure): Measure => (isMeasured(one) && one.kl !== null ? { ...one, kl: Number(one.kl) } : one)
  return { ...row, measures: row.measures.map(revive), ...(row.inBatch && { inBatch: revive(row.inBatch) }) }
}
