import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'

export type ReplyFault = (healthy: ChatReply, request: ChatRequest) => ChatReply

/** Its tokens would no longer be those of its text. */
function rewritten(healthy: ChatReply, content: string): ChatReply {
  const { tokens: _, ...reply } = healthy
  return { ...reply, message: { ...reply.message, content } }
}

const firstWord = ({ message }: ChatReply): string => /^\s*\S{0,8}/u.exec(message.content ?? '')![0]

/** What a cache can do to a warm reply. */
export const REPLY_FAULTS: Record<string, ReplyFault> = {
  'garbage after the first word': (healthy) => rewritten(healthy, `${firstWord(healthy)} }{ ~~ }{ ~~`),
  'a reply that ends after its first word': (healthy) => ({
    ...rewritten(healthy, firstWord(healthy)),
    finish_reason: 'stop',
  }),
  'a cache that never hits': (healthy) => ({
    ...healthy,
    usage: { ...healthy.usage, prompt_tokens_details: { cached_tokens: 0 } },
  }),
}

/** The same question gets the reply of the first document that it was asked about. */
export function staleReplies(): ReplyFault {
  const first = new Map<string, ChatReply>()
  return (healthy, { messages }) => {
    const question = JSON.stringify(messages).split('Question:').at(-1)!
    if (!first.has(question)) first.set(question, healthy)
    return { ...first.get(question)!, ...(healthy.usage && { usage: healthy.usage }) }
  }
}
