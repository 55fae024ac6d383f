import { labelOf } from '../../base/figures.ts'
import { formatCount, formatNumber } from '../../base/text.ts'
import { tableOf, tiles } from '../../base/view.ts'
import { explainedView } from '../explain.ts'
import type { Fault, Kind } from '../kind.ts'
import { REPLY_FAULTS } from '../reply/faults.ts'
import { ownRate } from '../reply/splits.ts'
import { logSumOf, type TopRow } from '../top-tokens/row.ts'
import { agreement, type ChatVerdict } from './agreement.ts'
import type { Answered } from './answered.ts'
import type { ChatLimits } from './limits.ts'
import { type ChatMeasure, measureChat } from './measure.ts'
import { ends, validity, values } from './rates.ts'

/** Above this, hardly any text could part more often than the reference's own. */
const MOST_OWN_SPLITS = 0.3

/** A conversation's reply, with the scores that only a gate can get for it. So it has no matcher of its own. */
export const kind: Kind<Answered, ChatMeasure, ChatLimits> = {
  criteria: [ends, validity, values, agreement],
  read: (raw) => raw as Answered,
  measure: measureChat,
  refuse(cases) {
    if (cases.every(({ silent }) => silent)) return 'every reply is empty on both sides, so nothing was checked'
    const own = ownRate(cases.flatMap(({ text }) => text ?? []))
    return (
      own > MOST_OWN_SPLITS &&
      `the reference parts from its own repeats up to ${formatNumber(own)} times a word, so no candidate could be told from it. Check that it obeys temperature 0.`
    )
  },
  faults,
  view: explainedView<ChatVerdict>('chat', (verdict) => [
    tiles({ method: verdict.method, 'scored tokens': verdict.tokens > 0 && formatCount(verdict.tokens) }),
    tableOf(
      '95% intervals, by conversation',
      ['figure', 'from', 'to'],
      Object.entries(verdict.intervals).map(([name, ends]) => [labelOf(name), ...ends.map((end) => formatNumber(end))]),
      1,
    ),
  ]),
}

function faults(): Record<string, Fault<Answered>> {
  const inReply =
    (name: keyof typeof REPLY_FAULTS): Fault<Answered> =>
    (one) => ({ ...one, reply: REPLY_FAULTS[name](one.reply) })
  return {
    'logits scaled by 1.25': (one) => ({ ...one, rows: one.rows?.map(sharpened) }),
    "the candidate's rows one position late": (one) => ({
      ...one,
      rows: one.rows?.map((row, at, rows) => rows[at - 1] ?? row),
    }),
    'the runner-up for every tenth token': (one) => ({
      ...one,
      steps: one.steps?.map((step, at) => (at % 10 === 4 && !step.ends ? { ...step, regret: step.runnerUp } : step)),
    }),
    'the second half cut'(one) {
      const steps = one.steps?.slice(0, (one.steps.length >> 1) + 1)
      const last = steps?.pop()
      const end = last?.toEnd === undefined ? [] : [{ ...last, regret: last.toEnd, ends: true as const }]
      const reply = {
        ...REPLY_FAULTS['the second half cut'](one.reply),
        finish: one.reply.calls.length > 0 ? one.reply.finish : 'stop',
      }
      return { ...one, reply, written: undefined, steps: steps && [...steps, ...end] }
    },
    'a changed value': inReply('a changed value'),
    'a dropped tool call': inReply('a dropped tool call'),
  }
}

/** The rest keeps its share. */
function sharpened(row: TopRow): TopRow {
  const logits = Array.from(row.logits, (logit) => 1.25 * logit)
  return { ...row, logits, logSum: row.logSum + (logSumOf(logits) - logSumOf(row.logits)) }
}
