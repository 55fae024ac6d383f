import { formatFigure, judgeFigure } from '../../base/figures.ts'
import { formatCount, listNames, paragraphs, plural, printable } from '../../base/text.ts'
import { failed, type Outcome, passed } from '../engine/result.ts'
import type { Cell } from './cells.ts'
import { curveOf, KEPT_SCORE, pointOf, rowsOf, shortRows } from './figures.ts'
import { answerTable, describeRecall, statusTable } from './messages.ts'
import type { RecallRow } from './result.ts'
import type { RecallSettings } from './settings.ts'

/** A check: the cells that it needs, and what it makes of their rows. */
export interface Judgement {
  name: string
  /** A control that holds says nothing of a long context. */
  preparatory?: boolean
  needs(cell: Cell): boolean
  judge(rows: readonly RecallRow[]): Outcome
  /** It fails on these rows, whatever the other parts hold. */
  lost?(rows: readonly RecallRow[]): boolean
}

const isShort = (cell: Cell): boolean => cell.length === 'short'
const notOk = (row: RecallRow): boolean => row.status !== 'ok'
const missed = (row: RecallRow): boolean => !row.quality_pass
const red = (...groups: (string | string[])[]): Outcome => failed(paragraphs(...groups))

/** The failure when any of the rows has no answer. `what` follows "3 of 5 prompts". */
function unanswered(rows: RecallRow[], noun: string, what: string): Outcome | undefined {
  const broken = rows.filter(notOk)
  if (broken.length === 0) return undefined
  const areLong = broken.every(({ status }) => status === 'unsupported_by_base_max_position')
  const cause = areLong ? ": too long for the model's context" : ''
  return red(`${broken.length} of ${plural(rows.length, noun)} ${what}${cause}`, statusTable(broken))
}

export function judgementsOf(settings: RecallSettings): Judgement[] {
  const controls = [...new Set(Object.values(settings.controlOf))]
  return [
    ...controls.map((system): Judgement => ({
      name: `${system === 'dense_full_kv' ? 'the model' : printable(system)} can do the task when it is short`,
      preparatory: true,
      needs: isShort,
      judge: (rows) => judgeShort(shortRows(rows, system)),
    })),
    ...settings.lengths.flatMap((length) =>
      Object.entries(settings.minRecall).map(([system, limit]): Judgement => ({
        name: `${printable(system)} recalls at ${plural(length, 'token')}`,
        needs: (cell) => cell.length === length,
        judge: (rows) => judgeRecall(rowsOf(rows, system, length), system, limit),
      })),
    ),
    ...Object.entries(settings.minEffectiveLength).map(([system, limit]): Judgement => ({
      name: `${printable(system)} has an effective length of ${plural(limit, 'token')}`,
      needs: () => true,
      judge: (rows) => ({
        ...judgeEffectiveLength(settings, rows, system, limit),
        judged: [judgeFigure('minEffectiveLength', curveOf(settings, rows, system).effective_length, limit, system)],
      }),
    })),
    ...settings.compared.map((system): Judgement => ({
      name: `${printable(system)} loses nothing against the reference`,
      needs: (cell) => !isShort(cell),
      judge: (rows) => judgeLosses(rowsOf(rows, system), system, settings.maxLosses),
    })),
    {
      name: 'every system runs without an error',
      needs: (cell) => !isShort(cell),
      judge: judgeStatuses,
      lost: (rows) => rows.some(({ control, status }) => !control && status === 'error'),
    },
    {
      name: 'no answer holds a value that its prompt lacked',
      preparatory: true,
      needs: () => true,
      judge: judgeLeaks,
      lost: (rows) => rows.some(({ leaked }) => leaked),
    },
  ]
}

function judgeShort(rows: RecallRow[]): Outcome {
  const failure = unanswered(rows, 'short prompt', 'got no answer')
  if (failure) return failure
  const point = pointOf(rows)
  const found = `found ${describeRecall(point)} at ${plural(point.context_tokens, 'token')}`
  if (point.found > 0) return passed(found)
  return red(found, answerTable(rows), '  Length is not the cause. Check the model, its chat template and the wording.')
}

function judgeRecall(rows: RecallRow[], system: string, limit: number): Outcome {
  const failure = unanswered(rows, 'prompt', 'got no answer, and a gated length needs them all')
  if (failure) return failure
  const point = pointOf(rows)
  const figure = judgeFigure('minRecall', point.recall, limit, system)
  const judged = [figure]
  if (!figure.broke) return { ...passed(`found ${describeRecall(point)}; minRecall is ${limit}`), judged }
  const advice = `  Largest minRecall that passes: ${formatFigure(figure)}`
  return {
    ...red(`found ${describeRecall(point)}, below ${limit} (minRecall)`, answerTable(rows.filter(missed)), advice),
    judged,
  }
}

function judgeEffectiveLength(
  settings: RecallSettings,
  rows: readonly RecallRow[],
  system: string,
  limit: number,
): Outcome {
  const { effective_length: length, short_recall, points } = curveOf(settings, rows, system)
  if (length === null) return red('there is no effective length, since no needle was found in a short prompt')
  const score = `${KEPT_SCORE * 100}% of the short-context recall of ${formatFigure({ name: 'minRecall', value: short_recall })}`
  const found = length > 0 ? `keeps ${score} up to ${plural(length, 'token')}` : `keeps ${score} at no length`
  if (length >= limit) return passed(found)

  const headline = `${found}, short of ${formatCount(limit)} (minEffectiveLength)`
  const next = points.find(({ context_tokens }) => context_tokens > length)
  if (!next) return red(headline, '  No longer length was measured. Add one to lengths.')
  const there = rowsOf(rows, system, next.context_tokens)
  if (next.status !== 'ok') return red(headline, statusTable(there.filter(notOk)))
  const fall = `  At ${plural(next.context_tokens, 'token')} it found ${describeRecall(next)}`
  return red(headline, answerTable(there.filter(missed)), fall)
}

/** Prompts are paired: a needle found elsewhere does not make up for one that was lost. */
function judgeLosses(rows: RecallRow[], system: string, maxLosses: number): Outcome {
  const failure = unanswered(rows, 'prompt', "got no answer to compare with the reference's")
  if (failure) return failure
  const tooLong = rows.filter(({ reference }) => reference!.status !== 'ok')
  const lengths = listNames([...new Set(tooLong.map((row) => formatCount(row.context_tokens)))])
  const skipped =
    tooLong.length > 0 ? `; it could not take ${plural(tooLong.length, 'prompt')}, at ${lengths} tokens` : ''
  const known = rows.filter(({ reference }) => reference!.quality_pass)
  if (known.length === 0) return red(`nothing was compared: the reference found no needle${skipped}`)

  const lost = known.filter(missed)
  const found = `lost ${lost.length} of the ${plural(known.length, 'needle')} that the reference found${skipped}`
  const judged = [judgeFigure('maxLosses', lost.length, maxLosses, system)]
  if (lost.length <= maxLosses) return { ...passed(found), judged }
  const headline = `${found}, and ${maxLosses} may be lost (maxLosses)`
  return { ...red(headline, answerTable(lost), `  Smallest maxLosses that passes: ${lost.length}`), judged }
}

function judgeLeaks(rows: readonly RecallRow[]): Outcome {
  const leaks = rows.filter(({ leaked }) => leaked)
  if (leaks.length > 0) {
    const cause = '  A cache or a memory outlives its request, or the backend sees more than its prompt.'
    return red(`${plural(leaks.length, 'answer')} held a value that was not in the prompt`, answerTable(leaks), cause)
  }
  const controls = rows.filter(({ control }) => control === 'no_needle')
  if (controls.some(notOk)) return red('a prompt without a needle got no answer', statusTable(controls.filter(notOk)))
  const without = rows.filter((row) => !notOk(row) && (row.control === 'no_needle' || row.target_retrieved === false))
  return passed(`${plural(without.length, 'prompt')} lacked the needle, and no answer held it`)
}

function judgeStatuses(all: readonly RecallRow[]): Outcome {
  const rows = all.filter(({ control }) => !control)
  const errors = rows.filter(({ status }) => status === 'error')
  if (errors.length > 0)
    return red(`${errors.length} of ${plural(rows.length, 'row')} ended in an error`, statusTable(errors))
  const refused = rows.filter(notOk)
  if (refused.length === rows.length) return red('nothing was scored: no prompt fit', statusTable(refused))
  const rest = refused.length > 0 ? `, and ${formatCount(refused.length)} did not fit the model or the device` : ''
  return passed(`${plural(rows.length - refused.length, 'row')} scored${rest}`)
}
