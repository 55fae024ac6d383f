import { GateInputError } from '../../base/errors.ts'
import type { ChatReply } from '../../kinds/reply/chat.ts'
import { cachedTokens, promptTokens } from './cache-hits.ts'
import { LEADS, partingRate, writtenIn } from './partings.ts'
import { canScore, worstRegret } from './regret.ts'
import type { ReplyFigures, ScenarioRun } from './scenario-run.ts'
import type { WarmReply } from './warm-replies.ts'

/** It refuses a limit that the user wrote and that the method would not use. */
async function chooseMethod(run: ScenarioRun): Promise<ReplyFigures['method']> {
  const { replies, written } = run.gate.limits
  const scores = replies.maxRegret !== false && canScore(await run.open())
  if (scores && written.maxPartingRate !== undefined) {
    throw new GateInputError(
      'maxPartingRate has no effect, since the backend can score its replies. Use maxRegret, or give maxRegret: false.',
    )
  }
  if (!scores && typeof written.maxRegret === 'number') {
    throw new GateInputError(
      'maxRegret needs a backend that can score a reply, with chatPrompt and topTokens. Use maxPartingRate.',
    )
  }
  return scores ? 'audit' : 'replies'
}

/** Holds each warm reply to a cold one. It comes after all of them, since a cold request may replace what is cached. */
export async function measureReplies(run: ScenarioRun, replies: WarmReply[]): Promise<ReplyFigures[]> {
  const method = await chooseMethod(run)
  const figures: ReplyFigures[] = []
  for (const one of replies) {
    const { id, reply } = one
    const cold = await run.chat('cold', one.worded())
    run.gate.variety.addText(one.worded(), writtenIn(cold))
    const flaw = flawIn(reply, cold)
    const same = writtenIn(reply) === writtenIn(cold)
    const distance = flaw
      ? { flaw }
      : same
        ? 0
        : await (method === 'audit' ? worstRegret(run, one) : reworded(run, one, cold))
    const measured = typeof distance === 'number' ? distance : null
    figures.push({
      name: id,
      method,
      warm: writtenIn(reply),
      cold: writtenIn(cold),
      prompt_tokens: promptTokens(reply),
      cached_tokens: cachedTokens(reply),
      regret: method === 'audit' ? measured : null,
      parting_rate: method === 'replies' ? measured : null,
      flaw: typeof distance === 'number' ? null : distance.flaw,
    })
  }
  return figures
}

const onlyReasons = ({ message }: ChatReply): boolean =>
  Boolean(message.reasoning_content?.trim()) && !message.content?.trim() && !message.tool_calls?.length

function flawIn(warm: ChatReply, cold: ChatReply): string | undefined {
  if (onlyReasons(warm) || onlyReasons(cold)) {
    const side = onlyReasons(warm) ? 'warm' : 'cold'
    return `the ${side} reply holds only reasoning, and no answer. Turn thinking off, or raise maxTokens`
  }
  const [taken, prompts] = [cachedTokens(cold), [promptTokens(warm), promptTokens(cold)]]
  if (taken) return `the cold request took ${taken} of its tokens from the cache, so it is no reference`
  if (!prompts.includes(null) && prompts[0] !== prompts[1])
    return `the prompt has ${prompts[0]} tokens warm, and ${prompts[1]} cold`
  const [ours, theirs] = [writtenIn(warm), writtenIn(cold)]
  if (ours.trim() === '' && theirs.trim() !== '') return 'the warm reply is empty'
  return undefined
}

/** One parting may be a near-tie. A broken cache parts in other wordings too. */
async function reworded(run: ScenarioRun, one: WarmReply, cold: ChatReply): Promise<number> {
  const pairs: [string, string][] = [[writtenIn(one.reply), writtenIn(cold)]]
  for (const lead of LEADS) {
    // The cold request that came last may have emptied the cache.
    await run.chat('warm', { ...one.worded(), max_tokens: 1 })
    const warm = await run.chat('warm', one.worded(lead))
    pairs.push([writtenIn(warm), writtenIn(await run.chat('cold', one.worded(lead)))])
  }
  return partingRate(pairs)
}
