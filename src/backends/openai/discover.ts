import { isRecord } from '../../base/errors.ts'
import { loadTokenizer } from '../tokenizer.ts'
import type { Client } from './client.ts'
import { findOllama, type Ollama } from './ollama.ts'
import type { OpenAiCompatibleOptions } from './options.ts'

export interface Vocabulary {
  tokenize: (text: string) => Promise<number[]>
  detokenize(tokens: number[]): Promise<string>
}

/** What a server offers beyond chat. */
export interface Offer {
  /** Whether it is known to obey the members that continue a message and avoid the cache, as vLLM and SGLang do. */
  obeys: boolean
  ollama: Ollama | undefined
  /** A chat request as the model reads it. Only llama-server and Ollama show this. */
  render: ((request: object) => Promise<unknown>) | undefined
  contextSize: number | undefined
  /** llama-server's own name for the model that answers. */
  servedModel: string | undefined
  vision: boolean
  vocabulary: Vocabulary | undefined
  /** The tokens of a chat request after its template. Only llama-server has this. */
  templated: ((request: object) => Promise<number[]>) | undefined
  /** A text's tokens with the special ones, and how many tokens there are. Likewise. */
  whole: { tokenize(text: string): Promise<number[]>; vocabulary: number } | undefined
}

/** The text's own tokens. With no tokenizer, words give a floor: a token does not span two. */
export async function leastTokens({ vocabulary }: Offer, text: string): Promise<number> {
  return vocabulary ? (await vocabulary.tokenize(text)).length : (text.match(/\S+/g)?.length ?? 0)
}

export async function discover(client: Client, options: OpenAiCompatibleOptions, signal: AbortSignal): Promise<Offer> {
  const { model } = options
  const list = await client.jsonIfOffered('v1/models')
  const entry = pick(list?.data, 'id', model)
  const meta = isRecord(entry.meta) ? entry.meta : {}
  const size = [entry.max_model_len, meta.n_ctx].find(Number.isSafeInteger)
  const { capabilities } = pick(list?.models, 'model', model)

  const served = serverVocabulary(client, model)
  const { tokenizer } = options
  const own = tokenizer ? await loadTokenizer(tokenizer, signal) : undefined
  const tokenizes = !own && Array.isArray((await client.jsonIfOffered('tokenize', tokenizeBody(model, 'a')))?.tokens)
  const hello = { model, messages: [{ role: 'user', content: 'a' }] }
  const templates = typeof (await client.jsonIfOffered('apply-template', hello))?.prompt === 'string'

  const tokenize = async (content: unknown): Promise<number[]> =>
    readTokens(client, await client.json('tokenize', { model, content, add_special: true }))
  const render = async (request: object): Promise<unknown> => (await client.json('apply-template', request)).prompt
  const templated = async (request: object): Promise<number[]> => tokenize(await render(request))
  const obeys = templates || 'max_model_len' in entry
  const ollama = obeys ? undefined : await findOllama(client, options)
  // Ollama cuts a prompt to this, whatever contextSize says.
  const loaded = await ollama?.contextSize()

  return {
    obeys,
    ollama,
    render: templates ? render : ollama?.render,
    contextSize: loaded
      ? Math.min(loaded, options.contextSize ?? loaded)
      : (options.contextSize ?? (size as number | undefined)),
    servedModel: templates && typeof entry.id === 'string' ? entry.id : undefined,
    vision: options.vision ?? (Array.isArray(capabilities) && capabilities.includes('multimodal')),
    vocabulary: own
      ? { tokenize: async (text) => own.tokenize(text), detokenize: async (tokens) => own.detokenize(tokens) }
      : tokenizes
        ? served
        : undefined,
    templated: templates ? templated : undefined,
    whole: templates && typeof meta.n_vocab === 'number' ? { tokenize, vocabulary: meta.n_vocab } : undefined,
  }
}

// llama-server serves its one model under any name.
function pick(models: unknown, key: string, name: string): Record<string, unknown> {
  const entries = Array.isArray(models) ? models.filter(isRecord) : []
  return entries.find((entry) => entry[key] === name) ?? (entries.length === 1 ? entries[0]! : {})
}

// llama-server reads `content`; vLLM and SGLang read `prompt`. Each ignores the other's members.
function tokenizeBody(model: string, text: string): object {
  return { model, content: text, add_special: false, parse_special: false, prompt: text, add_special_tokens: false }
}

function readTokens(client: Client, { tokens }: Record<string, unknown>): number[] {
  if (Array.isArray(tokens) && tokens.every(Number.isSafeInteger)) return tokens as number[]
  throw client.error('answered /tokenize without token ids')
}

function serverVocabulary(client: Client, model: string): Vocabulary {
  return {
    tokenize: async (text) =>
      text ? readTokens(client, await client.json('tokenize', tokenizeBody(model, text))) : [],
    async detokenize(tokens) {
      const reply = await client.json('detokenize', { model, tokens, skip_special_tokens: false })
      const text = reply.content ?? reply.prompt ?? reply.text
      if (typeof text !== 'string') throw client.error('answered /detokenize without text')
      return text
    },
  }
}
