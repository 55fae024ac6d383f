import { isRecord } from '../../base/errors.ts'
import { loadTokenizer } from '../tokenizer.ts'
import type { Client } from './client.ts'
import { findOllama, type Ollama } from './ollama.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { llamaPrompts, type Prompts, tokenizedPrompts } from './prompts.ts'
import { readTokens, serverVocabulary, tokenizeBody, type Vocabulary } from './tokens.ts'

/** What a server offers beyond chat. */
export interface Offer {
  /** Whether it is known to obey the members that continue a message and avoid the cache, as vLLM and SGLang do. */
  obeys: boolean
  /** Whose own endpoints and members it has. */
  dialect: 'llama-server' | 'vllm' | 'sglang' | undefined
  ollama: Ollama | undefined
  /** llama-server's `/props`, and the sampling settings among them. Empty for any other. */
  props: Record<string, unknown>
  settings: Record<string, unknown>
  prompts: Prompts | undefined
  /** A chat request as the model reads it. Only llama-server and Ollama show this. */
  render: ((request: object) => Promise<unknown>) | undefined
  contextSize: number | undefined
  /** llama-server's own name for the model that answers. */
  servedModel: string | undefined
  vision: boolean
  vocabulary: Vocabulary | undefined
  /** `vocabulary` is the user's file, which may not be the server's. */
  hasOwnTokenizer: boolean
  /** The tokens of a chat request after its template. Only llama-server has this. */
  templated: ((request: Record<string, unknown>) => Promise<number[]>) | undefined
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
  const dialect = templates ? 'llama-server' : (['vllm', 'sglang'] as const).find((one) => one === entry.owned_by)
  const prompts = templates
    ? llamaPrompts(client, tokenize)
    : dialect && (await tokenizedPrompts(client, hello, served))
  const props = (templates && (await client.jsonIfOffered('props'))) || {}
  const defaults = props.default_generation_settings
  const obeys = templates || 'max_model_len' in entry
  const ollama = obeys ? undefined : await findOllama(client, options)
  // Ollama cuts a prompt to this, whatever contextSize says.
  const loaded = await ollama?.contextSize()

  return {
    obeys,
    dialect,
    ollama,
    props,
    settings: isRecord(defaults) && isRecord(defaults.params) ? defaults.params : {},
    prompts,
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
    hasOwnTokenizer: own !== undefined,
    templated: templates ? prompts!.tokens : undefined,
    whole: templates && typeof meta.n_vocab === 'number' ? { tokenize, vocabulary: meta.n_vocab } : undefined,
  }
}

// llama-server serves its one model under any name.
function pick(models: unknown, key: string, name: string): Record<string, unknown> {
  const entries = Array.isArray(models) ? models.filter(isRecord) : []
  return entries.find((entry) => entry[key] === name) ?? (entries.length === 1 ? entries[0]! : {})
}
