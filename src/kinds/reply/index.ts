import { countOf, printable } from '../../base/text.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { byCase, compare } from '../compare.ts'
import { explain, type ExplainedVerdict, explainedView } from '../explain.ts'
import { swappedRows } from '../faults.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import type { Description, Judged, Kind } from '../kind.ts'
import { REPLY_FAULTS } from './faults.ts'
import { maxSplitRate, minMatchRate, type ReplyLimits, type ReplyMeasure } from './limits.ts'
import { isOneReply, newQuirks, readReply, type Reply } from './read.ts'
import { excerptsOf, measureText, rateOf, sayStrays } from './splits.ts'
import { brokenCall, hasValues, jsonIn, otherValue } from './values.ts'

/** A completion, a choice or a message, as a server gave it; or an array of those, or an object of them by case id. */
export type Replies = string | object

export interface ReplyVerdict extends ExplainedVerdict<keyof ReplyLimits> {
  /** The replies that differ in anything that counts. */
  differing: number
}

interface ComparedReply extends ReplyMeasure {
  /** The two finish reasons, where they differ. */
  finishes?: [candidate: string, reference: string]
  reasoned?: true
  quirks: string[]
}

/** What a chat request was answered with. */
export const kind: Kind<Reply, ComparedReply, ReplyLimits> = {
  criteria: [
    {
      matcher: 'toAgreeOnReply',
      check: 'agrees on the reply',
      limits: {
        minMatchRate: { ...minMatchRate, catches: ['a changed value', 'a dropped tool call', 'swapped rows'] },
        maxSplitRate: { ...maxSplitRate, catches: ['the second half cut'] },
      },
      describe,
    },
  ],
  read,
  readCases: (raw) => byCase(raw, isOneReply(raw), read),
  measure,
  refuse: (cases, limits) =>
    cases.every(
      ({ values, text }) => (!values || limits.minMatchRate === false) && (!text || limits.maxSplitRate === false),
    ) && 'no limit that is set applies to these replies, so nothing would be checked',
  faults: () => ({ ...REPLY_FAULTS, 'swapped rows': swappedRows() }),
  keep,
  view: explainedView('reply'),
}

export const comparisons = { toAgreeOnReply: compareReplies }

/** Does the candidate give the reference's reply? This is `toAgreeOnReply` without a test runner. */
export function compareReplies(
  candidate: unknown,
  reference: Replies,
  limits: ReplyLimits = {},
): ReplyVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, limits)
}

function read(raw: unknown): Reply | Flaw {
  const reply = readReply(raw)
  if (isFlaw(reply)) return reply
  const flaw = reply.text.trim() === '' && reply.calls.length === 0 ? 'has no text and no tool call' : brokenCall(reply)
  return flaw ? { flaw } : reply
}

function measure(candidate: Reply, reference: Reply): Omit<ComparedReply, 'id'> {
  const values = hasValues(candidate, reference, false) && (otherValue(candidate, reference, false) ?? true)
  const differ = candidate.finish && reference.finish && candidate.finish !== reference.finish
  const isFree = jsonIn(reference, false) === undefined && (candidate.text + reference.text).trim() !== ''
  const text = isFree ? measureText(candidate.text, [reference.text]) : undefined
  // Another reason to stop is a split at the very end.
  if (differ && text) text.across.splits = 1
  const found = differ && values === true ? `finishes by ${printable(candidate.finish!)}` : values
  return {
    error: typeof found === 'string' ? 1 : text ? rateOf([text.across]) : 0,
    quirks: newQuirks(candidate, reference),
    ...(found && { values: found }),
    ...(text && { text, excerpts: excerptsOf(candidate.text, reference.text) }),
    ...(differ && { finishes: [candidate.finish!, reference.finish!] }),
    ...((candidate.reasoned || reference.reasoned) && { reasoned: true }),
  }
}

function describe(judged: Judged<ComparedReply, ReplyLimits>): Description {
  const { measures: cases } = judged
  const differing = cases.filter(({ error }) => error > 0).length
  const difference = ({ values, excerpts, finishes }: ComparedReply): string => {
    if (excerpts && typeof values !== 'string') return `writes ${excerpts.candidate} for ${excerpts.reference}`
    const finish = finishes && `finishes by ${finishes[0]}, and the reference by ${finishes[1]}`
    return typeof values === 'string' && !values.startsWith('finishes') ? values : (finish ?? '')
  }
  return explain(judged, {
    kind: 'reply',
    limits: {
      minMatchRate: {
        name: 'match rate of tool calls and JSON',
        blame: ({ values }) => Number(typeof values === 'string'),
      },
      maxSplitRate: { name: 'split rate of free text', blame: ({ text }) => (text ? rateOf([text.across]) : 0) },
    },
    summary: `${countOf(differing, cases.length, 'reply')} changed`,
    columns: (one) => ({ 'the candidate': difference(one) }),
    widest: 160,
    details: [sayStrays(cases.flatMap(({ text }) => text ?? []))],
    notes: [
      ...new Set(cases.flatMap(({ quirks }) => quirks)),
      cases.some(({ reasoned }) => reasoned) && 'the reasoning before a reply was not compared',
      cases.some(({ excerpts }) => excerpts) && 'where two texts part, what follows was not compared',
    ],
    figures: { differing },
  })
}

/** Without what a server makes up anew for each request, such as ids and times. */
function keep(raw: unknown): unknown {
  if (!isOneReply(raw)) {
    const kept = [...byCase(raw, false, keep)]
    return Array.isArray(raw) ? kept.map(([, one]) => one) : Object.fromEntries(kept)
  }
  const { text, calls, finish } = readReply(raw) as Reply
  const message = { content: text, ...(calls.length > 0 && { tool_calls: calls.map((call) => ({ function: call })) }) }
  return { message, ...(finish && { finish_reason: finish }) }
}
