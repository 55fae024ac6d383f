import { DoesNotFitError, isRecord } from '../base/errors.ts'
import { checkValue, is } from '../base/options.ts'
import type { ChatMessage, ChatRequest } from '../kinds/reply/chat.ts'
import { readJson } from '../kinds/reply/json-value.ts'

/** What a chat template is given for a request. `backend` names the runtime in an error. */
export function templateVariables(backend: string, request: ChatRequest): Record<string, unknown> {
  checkValue('chat: messages', request.messages, is.listOf(is.object))
  const { messages, tools, chat_template_kwargs: own } = request
  return { ...(own as object), messages: messages.map((one) => forTemplate(backend, one)), ...(tools && { tools }) }
}

/** Templates take a message's content as one text, and a call's arguments as an object. */
function forTemplate(backend: string, { content, tool_calls: calls, ...rest }: ChatMessage): object {
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])
  if (parts.some(({ type }) => type !== 'text')) throw new DoesNotFitError(`${backend} takes no images or audio`)
  const parsed = calls?.map((call) => {
    const given = call.function.arguments
    const isJson = typeof given === 'string' && isRecord(readJson(given))
    return { ...call, function: { ...call.function, arguments: isJson ? (JSON.parse(given) as object) : given } }
  })
  return { ...rest, content: parts.map(({ text }) => text).join('\n'), ...(parsed && { tool_calls: parsed }) }
}
