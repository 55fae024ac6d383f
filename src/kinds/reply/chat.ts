// The shapes of OpenAI's chat API, as far as this package reads them.

export interface ToolCall {
  id?: string
  type?: string
  /** `arguments` is JSON text. An object is taken too. */
  function: { name: string; arguments: string | object }
}

export interface ChatMessage {
  role: string
  content?: string | readonly { type: string; text?: string; [member: string]: unknown }[] | null
  tool_calls?: readonly ToolCall[]
  [member: string]: unknown
}

/** The body of a request to `/v1/chat/completions`. A backend honours each member, or refuses it by name. */
export interface ChatRequest {
  messages: readonly ChatMessage[]
  max_tokens?: number
  stop?: string | readonly string[]
  tools?: readonly { type?: string; function: { name: string; description?: string; parameters?: object } }[]
  tool_choice?: string | { type?: string; function: { name: string } }
  response_format?: { type: string; schema?: object; json_schema?: { schema?: object; [member: string]: unknown } }
  [member: string]: unknown
}

export interface ChatReply {
  message: { content: string | null; tool_calls?: ToolCall[]; reasoning_content?: string }
  finish_reason?: string
  /** Every token that the model wrote, with the end token if it stopped on one. Left out unless all are known. */
  tokens?: number[]
  /** As the runtime counted them. */
  usage?: { prompt_tokens?: number; completion_tokens?: number; prompt_tokens_details?: { cached_tokens?: number } }
}

export const wantsJson = ({ response_format: format }: ChatRequest): boolean => (format?.type ?? 'text') !== 'text'

/** llama-server also takes a schema beside the type. */
export const schemaOf = ({ response_format: format }: ChatRequest): object | undefined =>
  format?.json_schema?.schema ?? format?.schema

/** A message's words, without its images. */
export function textIn({ content }: Pick<ChatMessage, 'content'>): string {
  return typeof content === 'string' ? content : (content ?? []).flatMap(({ text }) => text ?? []).join('\n')
}
