import { has } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import { stopsOf } from '../../backends/chat.ts'
import type { Answered, ChatMethod } from '../../kinds/chat/answered.ts'
import { type Flaw, flawError, isFlaw } from '../../kinds/flaw.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import { newQuirks, type Reply } from '../../kinds/reply/read.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import { printable } from '../../base/text.ts'
import type { ModelSetting } from '../settings/index.ts'
import { compareSpecialTokens } from '../settings/special-tokens.ts'
import type { BySide, Mismatch, Note, Pair, Sides, Unshown } from '../task.ts'
import { topPairs } from '../top-pairs.ts'
import { ask, type AskedReply, promptOf } from './ask.ts'
import { audit, bare, isPlain, ownTokens } from './audit.ts'
import { canScore, methodFor } from './method.ts'
import { comparePrompts } from './prompts.ts'
import { Scorer } from './scorer.ts'
import { auditStored, spellStored } from './stored-audit.ts'
import { isPenalised, isSteered, underPenalties } from './steering.ts'
import { validatorFor } from './validity.ts'

export interface ConversationOptions {
  /** How the replies are judged. Default: the first of `forced`, `audit` and `replies` that both sides can do. */
  method?: ChatMethod
  topTokens?: number
  sameTokens?: boolean
  acceptChanges?: readonly ModelSetting[]
}

export const DEFAULT_TOP_TOKENS = 256
const REPEATS = [1, 2]

type Aside = Mismatch | Unshown | Note | (Flaw & { id: string })

/** One conversation on both sides. `request` is greedy, and has `max_tokens`. The pair comes last. */
export async function* compareConversation(
  sides: Sides,
  id: string,
  request: ChatRequest,
  options: ConversationOptions,
): AsyncGenerator<Pair<Answered> | Aside> {
  const method = methodFor(sides, options.method)
  const validate = await validatorFor(request, id)
  const reference = await askReference(sides, id, request)
  const candidate = await ask(sides, 'candidate', id, request)
  const prompts = {
    reference: await promptOf(sides, 'reference', id, request),
    candidate: await promptOf(sides, 'candidate', id, request),
  }
  const shown = {
    reference: { prompt: prompts.reference, counted: reference.counted },
    candidate: { prompt: prompts.candidate, counted: isFlaw(candidate) ? undefined : candidate.counted },
  }
  for (const found of comparePrompts(shown, request)) {
    const accepter = 'mismatch' in found && accepterOfPrompts(options)
    yield accepter ? { note: `the two sides render other prompts, which ${accepter} accepts` } : found
  }
  if (isFlaw(candidate)) return yield { id, ...candidate }

  const answered = ({ reply, written }: AskedReply): Answered => ({
    method,
    request,
    reply,
    written,
    invalid: validate(reply),
  })
  const pair = { id, reference: answered(reference), candidate: answered(candidate) }
  const otherEnds = await otherEndsOf(sides, prompts.reference?.tokens ?? [])
  if (!options.acceptChanges?.includes('eos')) pair.candidate.otherEnds = otherEnds
  else if (otherEnds) yield { note: `acceptChanges accepted that the candidate ${otherEnds}` }
  if (reference.reply.reasoned || candidate.reply.reasoned)
    yield { note: "the text of a reply's reasoning was not compared" }
  for (const quirk of newQuirks(candidate.reply, reference.reply)) yield { note: quirk }
  if (method === 'replies') pair.reference.repeats = await repeatsOf(sides, id, request)
  else {
    const ends = endsOf(sides.reference, reference, request)
    if (ends.length === 0)
      yield { note: 'the reference does not state its end tokens, so ends were judged by text alone' }
    const scorers = {
      reference: new Scorer(sides, 'reference', id, prompts.reference!.tokens, ends),
      candidate: new Scorer(sides, 'candidate', id, prompts.candidate?.tokens ?? [], ends),
    }
    const count = options.topTokens ?? DEFAULT_TOP_TOKENS
    const flaw = yield* score({ sides, id, count, scorers, asked: { reference, candidate } }, pair)
    if (flaw) return yield { id, flaw }
  }
  yield pair
}

function accepterOfPrompts({ sameTokens, acceptChanges = [] }: ConversationOptions): string | false {
  return sameTokens === false
    ? 'sameTokens: false'
    : acceptChanges.some((name) => name === 'bos' || name === 'chatTemplate') && 'acceptChanges'
}

/** A wrong end token shows in a reply only once the model writes it. */
async function otherEndsOf(sides: Sides, prompt: number[]): Promise<string | undefined> {
  const findings = await compareSpecialTokens(sides, prompt)
  return findings.flatMap((one) => ('setting' in one && one.setting === 'eos' ? one.what : []))[0]
}

async function askReference(sides: Sides, id: string, request: ChatRequest): Promise<AskedReply> {
  const asked = await ask(sides, 'reference', id, request)
  if (isFlaw(asked)) throw flawError(`the reference's reply to ${printable(id)}`, asked)
  return asked
}

/** Another seed changes no greedy reply, and keeps a recording or a gateway from giving back the first. */
async function repeatsOf(sides: Sides, id: string, request: ChatRequest): Promise<Reply[]> {
  const repeats: Reply[] = []
  for (const seed of REPEATS) repeats.push((await askReference(sides, id, { ...request, seed })).reply)
  return repeats
}

function endsOf(model: Abilities, { reply, tokens }: AskedReply, request: ChatRequest): number[] {
  const { eos, ends = [] } = has(model, 'specialTokens') ? model.specialTokens! : {}
  const stated = [...new Set([...ends, eos ?? []].flat())]
  const stoppedOn = reply.finish === 'stop' && stopsOf(request).length === 0 && !isSteered(request)
  return stated.length === 0 && stoppedOn ? (tokens?.slice(-1) ?? []) : stated
}

interface Scoring {
  sides: Sides
  id: string
  count: number
  scorers: BySide<Scorer>
  asked: BySide<AskedReply>
}

/** Adds rows and steps to the pair. It returns the candidate's flaw, if its rows have one. */
async function* score(scoring: Scoring, pair: BySide<Answered>): AsyncGenerator<Aside, string | undefined> {
  const { sides, count, scorers, asked } = scoring
  const { method, request } = pair.reference
  const isStored = sides.reference.replayed === true
  const scorer = scorers.reference

  const tokens = await tokensOf(scorer, asked.reference, request)
  const rows = tokens && method === 'forced' ? yield* force(scoring, tokens) : undefined
  if (typeof rows === 'string') return rows
  if (rows) [pair.reference.rows, pair.candidate.rows] = [rows.reference, rows.candidate]
  else if (method === 'forced')
    yield { note: 'a reply with tool calls or reasoning was not forced, since the reference does not give its tokens' }
  if (isSteered(request)) {
    yield { note: 'a reply that a schema, a required tool or a bias steers has no regret' }
    return undefined
  }

  pair.candidate.penalised = isPenalised(request)
  if (pair.candidate.penalised)
    yield { note: 'under a penalty, regret is a lower bound, and the split rate counts too' }
  const reference = tokens && { tokens, ended: asked.reference.reply.finish !== 'length' }
  if (method === 'forced')
    pair.candidate.wentOn = asked.candidate.tokens?.slice(0, -1).some((token) => scorer.ends.includes(token))
  if (!isStored)
    pair.candidate.steps = await audit(
      scorer,
      asked.candidate,
      request,
      reference && { ...reference, rows: rows?.reference },
    )
  else if (reference) {
    const known = { ...reference, rows: rows?.reference ?? (await scorer.rows(reference.tokens, 0, count, false)) }
    const steps = auditStored(scorer, { ...known, ...(await spellStored(scorer, known)) }, asked, request)
    pair.candidate.steps = steps && underPenalties(steps, known, scorer.prompt, request)
    if (asked.candidate.reply.text === asked.reference.reply.text) return undefined
    const scoresItself = canScore(sides.candidate)
    const own = { ...reference, rows: rows?.candidate }
    if (scoresItself) pair.candidate.ownSteps = await audit(scorers.candidate, asked.candidate, request, own)
    yield {
      note: `stored answers score a reply only as far as it parts from theirs. What follows was ${scoresItself ? "held to the candidate's own logits" : 'not compared'}`,
    }
  }
  return undefined
}

async function tokensOf(scorer: Scorer, asked: AskedReply, request: ChatRequest): Promise<number[] | undefined> {
  return (
    (await ownTokens(scorer, asked, request)) ?? (isPlain(asked) ? scorer.tokenize(bare(asked.reply.text)) : undefined)
  )
}

/** Both sides' rows along the reference's reply, each after its own prompt, or else the candidate's flaw. */
async function* force(
  { sides, id, count, scorers }: Scoring,
  reply: number[],
): AsyncGenerator<Aside, BySide<TopRow[]> | string> {
  const after = ({ prompt }: Scorer): { tokens: number[]; from: number } => ({
    tokens: [...prompt, ...reply],
    from: prompt.length - 1,
  })
  const rows: BySide<TopRow[]> = { reference: [], candidate: [] }
  for await (const found of topPairs(
    sides,
    id,
    { reference: after(scorers.reference), candidate: after(scorers.candidate) },
    count,
  )) {
    if (isFlaw(found))
      return 'mismatch' in found ? `${found.flaw}. To compare two such models, give method: 'audit'` : found.flaw
    if ('note' in found) yield found
    else if (isFlaw(found.reference))
      throw flawError(`the reference, at token ${found.at} of its reply to ${printable(id)},`, found.reference)
    else if (isFlaw(found.candidate)) return `${found.candidate.flaw}, at token ${found.at} of the reference's reply`
    else {
      rows.reference.push(found.reference)
      rows.candidate.push(found.candidate)
    }
  }
  return rows
}
