import { documentPrefix } from '../../backends/heads/prompts.ts'
import type { ChatMessage, ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import type { ScenarioRun } from './scenario-run.ts'

/** A reply that should have come from the cache. */
export interface WarmReply {
  id: string
  /** The request, with `lead` put before its last question. */
  worded(lead?: string): ChatRequest
  reply: ChatReply
  /** The reply to the earlier request whose prompt this one's starts with. */
  earlier: ChatReply
}

const user = (content: string): ChatMessage => ({ role: 'user', content })

/** The document alone, so that even the first question finds it in the cache. */
const warmUp = (run: ScenarioRun, state: unknown, members: object = {}): Promise<ChatReply> =>
  run.chat('warm', { messages: [user(documentPrefix(state))], max_tokens: 1, ...members })

export async function askFreely(
  run: ScenarioRun,
  state: unknown,
  texts: Record<string, string>,
  members: object = {},
): Promise<WarmReply[]> {
  const earlier = await warmUp(run, state, members)
  const replies: WarmReply[] = []
  for (const [id, text] of Object.entries(texts)) {
    const worded = (lead = ''): ChatRequest => ({
      messages: [user(`${documentPrefix(state)} ${lead}${text}`)],
      max_tokens: run.gate.maxTokens,
      ...members,
    })
    replies.push({ id, worded, earlier, reply: await run.chat('warm', worded()) })
  }
  return replies
}

/** Each turn holds the warm replies before it, as an application's would. No other request comes between them. */
export async function converse(run: ScenarioRun, state: unknown, turns: readonly string[]): Promise<WarmReply[]> {
  let earlier = await warmUp(run, state)
  let history: ChatMessage[] = []
  const replies: WarmReply[] = []
  for (const [at, text] of turns.entries()) {
    const [before, opening] = [history, at === 0 ? `${documentPrefix(state)} ` : '']
    const worded = (lead = ''): ChatRequest => ({
      messages: [...before, user(opening + lead + text)],
      max_tokens: run.gate.maxTokens,
    })
    const reply = await run.chat('warm', worded())
    replies.push({ id: `turn ${at + 1}`, worded, earlier, reply })
    history = [...worded().messages, { role: 'assistant', content: reply.message.content ?? '' }]
    earlier = reply
  }
  return replies
}
