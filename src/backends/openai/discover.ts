import { isRecord } from '../../base/errors.ts'
import { loadTokenizer } from '../tokenizer.ts'
import type { Client } from './client.ts'
import type { Offer } from './offer.ts'
import { findOllama } from './ollama.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { llamaPrompts, tokenizedPrompts } from './prompts.ts'
import { readTokens, serverVocabulary, tokenizeBody } from './tokens.ts'

export async function discover(client: Client, options: OpenAiCompatibleOptions, signal: AbortSignal): Promise<Offer> {
  const { model } = options
  const list = await client.jsonIfOffered('v1/models')
  const entry = pick(list?.data, 'id', model)
  const meta = isRecord(entry.meta) ? entry.meta : {}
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
  const defaults = isRecord(props.default_generation_settings) ? props.default_generation_settings : {}
  const size = [entry.max_model_len, meta.n_ctx, defaults.n_ctx || undefined].find(Number.isSafeInteger)
  const obeys = templates || 'max_model_len' in entry
  const ollama = obeys ? undefined : await findOllama(client, options)
  // Ollama cuts a prompt to this, whatever contextSize says.
  const loaded = await ollama?.contextSize()

  return {
    obeys,
    dialect,
    ollama,
    props,
    settings: isRecord(defaults.params) ? defaults.params : {},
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
