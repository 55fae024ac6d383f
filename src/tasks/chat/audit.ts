// The regret of each token of a reply, under a model that is at hand.
import { beforeStop, stopsOf } from '../../backends/chat.ts'
import { isGateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import type { Step } from '../../kinds/chat/answered.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import type { AskedReply } from './ask.ts'
import type { Likely, Scored, Scorer } from './scorer.ts'
import { underPenalties } from './steering.ts'

/** Only the written token and the end tokens matter here, and those are asked for by name. */
const TOP = 32
/** From this regret on, a token may be the tokenizer's choice and not the model's. So many are looked into for a reply. */
const [SUSPECT, MOST_RESPELLINGS] = [1, 2]
const MOST_BEFORE_STOP = 4

/** A reply that is cut inside a character ends in this, or without it. */
export const bare = (text: string): string => text.replace(/\ufffd+$/, '')

/** The reply's own tokens, without its end token, if they spell what its user got. */
export async function ownTokens(
  scorer: Scorer,
  asked: AskedReply,
  request: ChatRequest,
): Promise<number[] | undefined> {
  const { tokens: given, reply } = asked
  if (!given) return undefined
  const tokens = scorer.ends.includes(given.at(-1)!) ? given.slice(0, -1) : given
  // Ids of another vocabulary may be out of range.
  const [spelled] = await scorer.spell([tokens]).catch((error: unknown) => {
    if (isGateInputError(error)) return []
    throw error
  })
  if (spelled === undefined) return undefined
  const [whole, text] = [bare(beforeStop(spelled, request) ?? spelled).trim(), bare(reply.text).trim()]
  const parts = [text, ...reply.calls.map(({ name }) => name)]
  const spells = isPlain(asked) ? whole === text : parts.every((part) => spelled.includes(part))
  return spells ? tokens : undefined
}

/** Its text is all that the model wrote. */
export const isPlain = ({ reply }: AskedReply): boolean => reply.calls.length === 0 && !reply.reasoned

/** The reference's reply. Its `rows`, where they are at hand, save scoring again what another reply begins with. */
export interface ReferenceReply {
  tokens: number[]
  rows?: Scored['rows'] | undefined
  /** It ended by itself. */
  ended: boolean
}

/** `undefined` for a reply whose tokens cannot be known. */
export async function audit(
  scorer: Scorer,
  asked: AskedReply,
  request: ChatRequest,
  reference: ReferenceReply | undefined,
): Promise<Step[] | undefined> {
  const known = reference?.rows && { tokens: reference.tokens, rows: reference.rows }
  const own = await ownTokens(scorer, asked, request)
  if (!own && !isPlain(asked)) return undefined
  const scored = own
    ? await score(scorer, own, known)
    : await respelled(scorer, await score(scorer, await scorer.tokenize(bare(asked.reply.text)), known))
  const isCut = isFull(asked, request, scored.tokens.length, own !== undefined)
  const steps = isCut ? stepsOf(scorer, scored) : await withEnd(scorer, scored, asked, request)
  // Writing and scoring round differently, so a quantized reference would regret some of its very own tokens.
  const shared = reference
    ? (firstDifference(scored.tokens, reference.tokens) ?? scored.tokens.length + Number(reference.ended))
    : 0
  const forgiven = steps.map((step, at) => (at < shared ? { ...step, regret: 0 } : step))
  return underPenalties(forgiven, scored, scorer.prompt, request)
}

/** The steps of a reply that stopped. Its end is one too, unless a stop word explains it. */
async function withEnd(scorer: Scorer, scored: Scored, asked: AskedReply, request: ChatRequest): Promise<Step[]> {
  const { tokens, rows } = scored
  const steps = stepsOf(scorer, scored)
  const stops = stopsOf(request)
  if (stops.length > 0 && asked.reply.finish !== 'length') {
    // A stop word may begin inside a token, whose first part the tokenizer then spells in tokens of its own.
    const starts = rows.map((_, at) => at).slice(-MOST_BEFORE_STOP - 1)
    const [whole = '', ...tails] = await scorer.spell([tokens, ...starts.map((at) => tokens.slice(at))])
    if (beforeStop(whole, request) !== undefined) return steps
    const likely = await scorer.likelyIn(starts.map((at) => rows[at]!))
    const cut = starts.find((_, place) => leadsToStop(likely[place]!, tails[place]!, stops))
    if (cut !== undefined) return steps.slice(0, cut)
  }
  return [...steps, scorer.step(rows.at(-1)!)]
}

/** It used all of `max_tokens`. A text may be spelled in a few tokens less than it was written in. */
export function isFull(
  { reply }: AskedReply,
  { max_tokens: most }: ChatRequest,
  count: number,
  exact: boolean,
): boolean {
  return (reply.finish ?? 'length') === 'length' && count + (exact ? 0 : 2 + 0.1 * most!) >= most!
}

/** Whether a likely token spells `pending`, which the reply ends in, and goes on into a stop word. */
export function leadsToStop(likely: Likely[], pending: string, stops: string[]): boolean {
  const leads = (spelling: string, whole: string): boolean =>
    spelling.length > pending.length && (whole.startsWith(spelling) || spelling.startsWith(whole))
  return likely.some(({ spelling }) => stops.some((stop) => leads(spelling, pending + stop)))
}

const stepsOf = (scorer: Scorer, { tokens, rows }: Scored): Step[] =>
  tokens.map((token, at) => scorer.step(rows[at]!, token))

async function score(scorer: Scorer, tokens: number[], known: Scored | undefined): Promise<Scored> {
  if (!known) return { tokens, rows: await scorer.rows(tokens, 0, TOP, true) }
  const shared = firstDifference(tokens, known.tokens) ?? tokens.length
  const rest = shared < tokens.length ? await scorer.rows(tokens, shared + 1, TOP, true) : []
  return { tokens, rows: [...known.rows.slice(0, shared + 1), ...rest] }
}

/**
 * A model may write a word in other tokens than the tokenizer would give it. Where a likelier token starts the same text,
 * the reply is read that way too, and the reading with less regret counts.
 */
async function respelled(scorer: Scorer, first: Scored): Promise<Scored> {
  const regretOf = (scored: Scored): number => sum(stepsOf(scorer, scored).map(({ regret }) => regret))
  let best = first
  for (let at = 0, tries = 0; at < best.tokens.length && tries < MOST_RESPELLINGS; at++) {
    const { tokens, rows } = best
    if (scorer.step(rows[at]!, tokens[at]).regret < SUSPECT) continue
    // The word before may be the one that was written otherwise.
    const other = (await otherReading(scorer, best, at)) ?? (at > 0 && (await otherReading(scorer, best, at - 1)))
    if (!other) continue
    tries++
    const scored = await score(scorer, other, best)
    if (regretOf(scored) < regretOf(best)) best = scored
  }
  return best
}

/** The same text, with another likely token at `at`. */
async function otherReading(scorer: Scorer, { tokens, rows }: Scored, at: number): Promise<number[] | undefined> {
  const [[rest = ''], [likely = []]] = [await scorer.spell([tokens.slice(at)]), await scorer.likelyIn([rows[at]!])]
  // A server drops the space that some tokenizers put before a reply.
  const fits = ({ spelling }: Likely): string | undefined =>
    [spelling, at === 0 ? spelling.trimStart() : ''].find(
      (one) => one && !one.includes('\ufffd') && rest.startsWith(one),
    )
  const other = likely.find((one) => one.token !== tokens[at] && one.regret < SUSPECT && fits(one))
  return other && [...tokens.slice(0, at), other.token, ...(await scorer.tokenize(rest.slice(fits(other)!.length)))]
}
