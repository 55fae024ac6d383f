import type { Abilities } from '../../backends/backend.ts'
import { GateInputError, isDoesNotFit } from '../../base/errors.ts'
import { largest } from '../../base/statistics.ts'
import { plural, printable } from '../../base/text.ts'
import type { Answered } from '../../kinds/chat/answered.ts'
import { measureEnding } from '../../kinds/chat/ends.ts'
import { type Flaw, isFlaw } from '../../kinds/flaw.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import { readReply } from '../../kinds/reply/read.ts'
import { measureText, rateOf } from '../../kinds/reply/splits.ts'
import { compareConversation } from '../../tasks/chat/conversation.ts'
import { canScore } from '../../tasks/chat/method.ts'
import type { BySide, Sides } from '../../tasks/task.ts'
import { once } from '../engine/gate.ts'
import { override } from '../engine/tape.ts'
import { cachedTokens, promptTokens } from './cache-hits.ts'
import type { ReplyFigures, ScenarioRun } from './scenario-run.ts'
import type { WarmReply, WarmSeries } from './warm-replies.ts'

/** Each moves a near-tie, and leaves the cached prefix as it is. */
const LEADS = ['Now: ', 'Please answer this. ', 'One more thing. ', 'I would like to know: ']

/** It refuses a limit that the user wrote and that would not be used. */
function scoresReplies(run: ScenarioRun, model: Abilities): boolean {
  const { replies, written } = run.gate.limits
  const scores = replies.maxRegret !== false && canScore(model)
  if (scores && written.maxSplitRate !== undefined) {
    throw new GateInputError(
      'maxSplitRate has no effect, since the backend can score its replies. Use maxRegret, or give maxRegret: false.',
    )
  }
  if (!scores && typeof written.maxRegret === 'number') {
    throw new GateInputError(
      'maxRegret needs a backend that can score a reply, with chatPrompt and topTokens. Use maxSplitRate.',
    )
  }
  return scores
}

/** Holds each warm reply to a cold one. It comes after all of them, since a cold request may replace what is cached. */
export async function measureReplies(
  run: ScenarioRun,
  replies: WarmReply[],
  series: WarmSeries,
): Promise<ReplyFigures[]> {
  const scores = scoresReplies(run, await run.open())
  // One split may be a near-tie, and a broken cache splits in other wordings too. The whole series is asked again,
  // since a fault may need what the earlier requests left behind.
  const reworded = once(async () => {
    const all: WarmReply[] = []
    for (const lead of LEADS) {
      try {
        all.push(...(await series(lead)))
      } catch (error) {
        // The split that was found still counts.
        if (!isDoesNotFit(error)) throw error
      }
    }
    return all
  })
  const figures: ReplyFigures[] = []
  for (const one of replies) {
    const cold = await run.chat('cold', one.request)
    run.gate.variety.addText(one.request, writtenIn(cold))
    figures.push({
      name: one.id,
      warm: writtenIn(one.reply),
      cold: writtenIn(cold),
      prompt_tokens: promptTokens(one.reply),
      cached_tokens: cachedTokens(one.reply),
      regret: null,
      split_rate: null,
      flaw: null,
      ...(await distance(run, one, cold, scores, reworded)),
    })
  }
  return figures
}

async function distance(
  run: ScenarioRun,
  one: WarmReply,
  cold: ChatReply,
  scores: boolean,
  reworded: () => Promise<WarmReply[]>,
): Promise<{ regret: number } | { split_rate: number } | Flaw> {
  const flaw = flawIn('cold', cold) ?? flawIn('warm', one.reply) ?? flawInCounts(one.reply, cold)
  if (flaw) return flaw
  // The cache has no part in the regret of a reply that the model also writes without it.
  const isSame = writtenIn(one.reply) === writtenIn(cold)
  const audit = (candidate: ChatReply, reference: ChatReply): Promise<BySide<Answered>> =>
    compare(run, one, { candidate, reference }, scores && !isSame)
  const { candidate, reference } = await audit(one.reply, cold)
  const { wrong } = measureEnding(candidate, reference)
  if (wrong) return { flaw: `the warm reply ${wrong.replace('reference', 'cold one')}` }
  if (isSame) return scores ? { regret: 0 } : { split_rate: 0 }
  if (candidate.steps) {
    // llama-server scores from the very cache that is under test. A broken one favours the warm reply, and then the
    // cold one has the regret.
    const { steps = [] } = (await audit(cold, one.reply)).candidate
    return { regret: largest([...candidate.steps, ...steps], ({ regret }) => regret) }
  }
  const others = (await reworded()).filter(({ id }) => id === one.id)
  return { split_rate: await splitRate(run, one.reply, cold, others) }
}

/** All that the model wrote. A call's id is the server's own. */
export function writtenIn(given: ChatReply): string {
  const reply = readReply(given)
  const calls = isFlaw(reply) ? [] : reply.calls.map((call) => `${call.name}(${call.arguments})`)
  const parts = [given.message.reasoning_content, isFlaw(reply) ? undefined : reply.text, ...calls]
  return parts.filter((part) => typeof part === 'string' && part !== '').join('\n')
}

function flawIn(cache: string, given: ChatReply): Flaw | undefined {
  const reply = readReply(given)
  return isFlaw(reply) ? { flaw: `the ${cache} reply ${reply.flaw.replace('max_tokens', 'maxTokens')}` } : undefined
}

function flawInCounts(warm: ChatReply, cold: ChatReply): Flaw | undefined {
  const [taken, ours, theirs] = [cachedTokens(cold), promptTokens(warm), promptTokens(cold)]
  if (taken) return { flaw: `the cold request took ${plural(taken, 'token')} from the cache, so it is no reference` }
  if (ours && theirs && ours !== theirs)
    return { flaw: `the prompt has ${plural(ours, 'token')} warm, and ${theirs} cold` }
  return undefined
}

/** The chat task's comparison, of two replies that are already written. */
async function compare(
  run: ScenarioRun,
  one: WarmReply,
  replies: BySide<ChatReply>,
  scores: boolean,
): Promise<BySide<Answered>> {
  const { session } = run.gate
  const sides: Sides = {
    // A recording of this backend holds the scores of the very reply that it gave.
    reference: override<Abilities>(await run.open(), { chat: () => replies.reference, replayed: false }),
    candidate: { chat: () => replies.candidate },
    call: async (_side, _id, call) => (await session.pause(), call()),
    truncate: false,
    step: session.progress,
    pause: () => session.pause(),
  }
  const request: ChatRequest = { ...one.request, temperature: 0 }
  for await (const found of compareConversation(sides, one.id, request, { method: scores ? 'audit' : 'replies' })) {
    if ('candidate' in found && !isFlaw(found.candidate) && !isFlaw(found.reference))
      return { candidate: found.candidate, reference: found.reference }
  }
  throw new Error(`the warm reply to "${printable(one.id)}" could not be compared`)
}

async function splitRate(run: ScenarioRun, warm: ChatReply, cold: ChatReply, reworded: WarmReply[]): Promise<number> {
  const pairs = [[warm, cold]]
  // One that missed the cache would only thin out the rate.
  for (const { reply, request } of reworded)
    if (cachedTokens(reply) !== 0) pairs.push([reply, await run.chat('cold', request)])
  return rateOf(pairs.map(([ours, theirs]) => measureText(writtenIn(ours!), [writtenIn(theirs!)]).across))
}
