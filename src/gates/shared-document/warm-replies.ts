import { documentPrefix } from '../../backends/heads/prompts.ts'
import type { ChatMessage, ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import type { ScenarioRun } from './scenario-run.ts'

/** A reply that should have come from the cache. */
export interface WarmReply {
  id: string
  request: ChatRequest
  reply: ChatReply
  /** The reply to the earlier request whose prompt this one's starts with. */
  earlier: ChatReply
}

/** A series of warm requests, with no other between them. `lead` goes before each question. */
export type WarmSeries = (lead: string) => Promise<WarmReply[]>

const user = (content: string): ChatMessage => ({ role: 'user', content })

/** The document alone, so that even the first question finds it in the cache. */
const warmUp = (run: ScenarioRun, state: unknown, members: object = {}): Promise<ChatReply> =>
  run.chat('warm', { messages: [user(documentPrefix(state))], max_tokens: 1, ...members })

export function askFreely(
  run: ScenarioRun,
  state: unknown,
  texts: Record<string, string>,
  members: object = {},
): WarmSeries {
  return async (lead) => {
    const earlier = await warmUp(run, state, members)
    const replies: WarmReply[] = []
    for (const [id, text] of Object.entries(texts)) {
      const messages = [user(`${documentPrefix(state)} ${lead}${text}`)]
      const request = { messages, max_tokens: run.gate.maxTokens, ...members }
      replies.push({ id, request, earlier, reply: await run.chat('warm', request) })
    }
    return replies
  }
}

/** Each turn holds the warm replies before it, as an application's would. */
export function converse(run: ScenarioRun, state: unknown, turns: readonly string[]): WarmSeries {
  return async (lead) => {
    let earlier = await warmUp(run, state)
    const history: ChatMessage[] = []
    const replies: WarmReply[] = []
    for (const [at, text] of turns.entries()) {
      history.push(user(`${at === 0 ? `${documentPrefix(state)} ` : ''}${lead}${text}`))
      const request = { messages: [...history], max_tokens: run.gate.maxTokens }
      const reply = await run.chat('warm', request)
      replies.push({ id: `turn ${at + 1}`, request, earlier, reply })
      history.push({ role: 'assistant', content: reply.message.content ?? '' })
      earlier = reply
    }
    return replies
  }
}
