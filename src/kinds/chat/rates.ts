// The checks that count replies: on their ends, and on their tool calls and JSON.
import { is } from '../../base/options.ts'
import { countOf, firstOf, paragraphs, plural, table } from '../../base/text.ts'
import { breachOf, NO_LIMIT_PASSES } from '../describe.ts'
import type { Criterion, Description, Judged } from '../kind.ts'
import { minMatchRate } from '../reply/limits.ts'
import { wrongEnds } from './ends.ts'
import { CHAT_PRESETS, type ChatLimits } from './limits.ts'
import type { ChatMeasure } from './measure.ts'

/** Calibration leaves these as they are: no noise excuses a broken call. */
const kept = { propose: (): undefined => undefined }

const endsOf = (cases: ChatMeasure[], { endMargin }: ChatLimits): (string | undefined)[] =>
  wrongEnds(
    cases.map(({ ending }) => ending),
    endMargin!,
  )

export const ends: Criterion<ChatMeasure, ChatLimits> = {
  matcher: 'toAgreeOnReply',
  check: 'ends its replies where it should',
  limits: {
    maxWrongEndRate: {
      ...kept,
      bound: 'max',
      default: 0,
      range: is.fraction,
      loosest: 1,
      help: 'With --task chat: the share of replies that may end in a wrong place (default 0)',
      catches: ['the second half cut'],
      of: (cases, limits) => endsOf(cases, limits).filter(Boolean).length / cases.length,
    },
  },
  settings: {
    endMargin: {
      default: CHAT_PRESETS.port.endMargin,
      range: is.positive,
      help: 'By how many logits the reference must prefer to end, or to go on, to be sure (default 1)',
    },
  },
  describe(judged) {
    const found = endsOf(judged.measures, judged.limits)
    const rows = judged.measures.map(({ id, ending }, at) => ({
      id,
      found: !found[at] || (found[at] === ending.stated ? found[at] : `${found[at]}: "${ending.tail}"`),
    }))
    const isStated = judged.measures.some(({ ending }) => ending.stated)
    return describeRate(judged, rows, {
      sound: 'ended where the reference would',
      wrong: 'had a wrong end',
      advice: isStated
        ? "The two sides state other end tokens. If that is meant, give acceptChanges: ['eos'] (--accept-changes eos)."
        : "Look at the candidate's end tokens, its stop words and its own limit on a reply's length.",
    })
  },
}

export const validity: Criterion<ChatMeasure, ChatLimits> = {
  matcher: 'toAgreeOnReply',
  check: 'writes valid tool calls and JSON',
  limits: {
    minValidRate: {
      ...minMatchRate,
      ...kept,
      help: 'The share of tool calls and JSON that must be valid by their schema (default 1)',
      catches: [],
      of: (cases) => cases.filter(({ valid }) => valid === true).length / cases.filter(({ valid }) => valid).length,
    },
  },
  describe: (judged) =>
    describeRate(
      judged,
      judged.measures.map(({ id, valid }) => ({ id, found: valid })),
      { sound: 'with valid tool calls or JSON', wrong: 'with tool calls or JSON broke the request' },
    ),
}

export const values: Criterion<ChatMeasure, ChatLimits> = {
  matcher: 'toAgreeOnReply',
  check: 'agrees on tool calls and JSON',
  limits: { minMatchRate: { ...minMatchRate, ...kept, catches: ['a changed value', 'a dropped tool call'] } },
  describe(judged) {
    const wavering = judged.measures.filter(({ wavers }) => wavers).length
    const found = describeRate(
      judged,
      judged.measures.map(({ id, values }) => ({ id, found: values })),
      { sound: 'with equal tool calls or JSON', wrong: 'with tool calls or JSON changed in value' },
    )
    const note = `in ${plural(wavering, 'case')} the reference's own tool calls or JSON changed when it was asked again, and any of them counted as a match`
    return { ...found, notes: wavering > 0 ? [note] : [] }
  },
}

/** `found` is `true` for a sound reply, what is wrong with another, and `undefined` for one that does not count. */
function describeRate(
  judged: Judged<ChatMeasure, ChatLimits>,
  rows: { id: string | undefined; found: true | string | undefined }[],
  words: { sound: string; wrong: string; advice?: string },
): Description {
  const { breaches, limits } = judged
  const counted = rows.filter(({ found }) => found)
  if (counted.length === 0) return { idle: true, message: 'no reply has a tool call or JSON' }
  const wrong = counted.filter(({ found }) => found !== true)
  if (wrong.length === 0) return { message: `${plural(counted.length, 'reply')} ${words.sound}` }

  const headline = `${countOf(wrong.length, counted.length, 'reply')} ${words.wrong}`
  const [name, nearest] = [...breaches][0] ?? []
  if (!name) return { message: `${headline}, within the limit` }
  const listed = firstOf(wrong, (first) =>
    table(
      ['case', 'the candidate'],
      first.map(({ id = '0', found }) => [id, String(found)]),
      150,
    ),
  )
  const passing = nearest === undefined ? NO_LIMIT_PASSES : `Nearest limit that passes: ${nearest}`
  const advice = [words.advice ?? [], `${name} is ${limits[name as keyof ChatLimits]}. ${passing}`].flat()
  return {
    message: paragraphs(
      `${headline}: ${breachOf(judged, name)}`,
      listed,
      advice.map((line) => `  ${line}`),
    ),
  }
}
