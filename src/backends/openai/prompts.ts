import type { ChatPrompt } from '../backend.ts'
import type { Client } from './client.ts'
import { avoidingCache, CHAT_PATH } from './completion.ts'
import type { PromptRenderer } from './offer.ts'
import { isTokenList, readTokens, type Vocabulary } from './tokens.ts'

type Body = Record<string, unknown>

/** llama-server renders a request with the code that answers one. */
export function llamaPrompts(client: Client, tokenize: (text: string) => Promise<number[]>): PromptRenderer {
  async function whole(request: Body): Promise<ChatPrompt> {
    const { prompt: text } = await client.json('apply-template', request)
    if (typeof text !== 'string') throw client.error('answered /apply-template without a prompt')
    return { text, tokens: await tokenize(text) }
  }
  return { whole, tokens: async (request) => (await whole(request)).tokens }
}

/** vLLM and SGLang take messages at /tokenize, though not in every release. */
export async function tokenizedPrompts(
  client: Client,
  hello: Body,
  served: Vocabulary,
): Promise<PromptRenderer | undefined> {
  if (!isTokenList((await client.jsonIfOffered('tokenize', hello))?.tokens)) return undefined

  async function tokens(request: Body): Promise<number[]> {
    // These reach the template of a chat request, and vLLM's /tokenize does not read them.
    if (!request.documents && !request.reasoning_effort && request.tool_choice !== 'none')
      return readTokens(client, await client.json('tokenize', request))
    const limit = { max_tokens: 1, max_completion_tokens: undefined }
    const reply = await client.json(CHAT_PATH, { ...request, ...limit, ...avoidingCache(), return_token_ids: true })
    const ids = reply.prompt_token_ids ?? (reply.choices as Body[] | undefined)?.[0]?.prompt_token_ids
    if (isTokenList(ids)) return ids
    throw client.error("ignores return_token_ids, so it cannot show this request's prompt. Upgrade it.")
  }
  return {
    tokens,
    async whole(request) {
      const ids = await tokens(request)
      return { text: await served.detokenize(ids), tokens: ids }
    },
  }
}
