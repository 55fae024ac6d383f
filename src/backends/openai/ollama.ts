import { DoesNotFitError, GateInputError, isRecord } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { listNames, printable } from '../../base/text.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import { refuseMembers } from '../chat.ts'
import type { Client } from './client.ts'
import type { OpenAiCompatibleOptions } from './options.ts'

export const OLLAMA_TOP_LOGPROBS = 20

/** The members of a chat request that are options, by the same name, in Ollama's own API. */
const SAMPLING = ['temperature', 'top_p', 'seed', 'stop', 'frequency_penalty', 'presence_penalty']
/** These act through the template. */
const RENDERED = ['reasoning', 'reasoning_effort', 'tools']
/** All that its chat and embedding requests read. */
const READ = [
  ...SAMPLING,
  ...RENDERED,
  'model',
  'max_tokens',
  'response_format',
  'logprobs',
  'top_logprobs',
  'stream',
  'stream_options',
  'dimensions',
  'encoding_format',
]

/** What Ollama offers beside its OpenAI endpoints, which ignore every member that they do not know. */
export interface Ollama {
  /** A chat request as the model reads it. An old release does not say. */
  render: (request: object) => Promise<unknown>
  /** Throws on a member of a case that Ollama would ignore. */
  refuseIgnored: (request: ChatRequest) => void
  /** Ollama drops the oldest turns of a conversation until it fits, and says nothing. `texts` are by message. */
  refuseDroppedTurns: (request: Record<string, unknown>, texts: string[][]) => Promise<void>
  /** The context with which the model is loaded. */
  contextSize: () => Promise<number | undefined>
  /** The numbers that PARAMETER sets in the model's Modelfile. */
  parameters: () => Promise<Record<string, unknown> | undefined>
  /** Writes on from a prompt, with no template. */
  complete: (prompt: string, maxTokens: number) => Promise<{ text: string; promptTokens: number }>
}

export async function findOllama(client: Client, options: OpenAiCompatibleOptions): Promise<Ollama | undefined> {
  const { model, extraBody = {} } = options
  // A proxy may refuse Ollama's own paths in any way.
  const ask = (path: string, body?: object): ReturnType<Client['jsonIfOffered']> =>
    client.jsonIfOffered(path, body).catch(() => undefined)
  if (typeof (await ask('api/version'))?.version !== 'string') return undefined
  const ignored = Object.keys(given(extraBody)).filter((name) => !READ.includes(name))
  if (ignored.length > 0) {
    throw new GateInputError(
      client.error(
        `is Ollama, which ignores extraBody's ${listNames(ignored)}. Set such options with PARAMETER in its Modelfile.`,
      ).message,
    )
  }

  async function render(request: object): Promise<unknown> {
    const reply = await client.json('v1/chat/completions', { ...request, max_tokens: 1, _debug_render_only: true })
    return isRecord(reply._debug_info) ? reply._debug_info.rendered_template : undefined
  }

  return {
    render,

    refuseIgnored(request) {
      // Its default penalty is not 1, so that value is not neutral here.
      if (request.repeat_penalty != null) {
        throw new GateInputError("Ollama ignores the request's repeat_penalty. Set it with PARAMETER in the Modelfile.")
      }
      refuseMembers('Ollama', request, [...READ, 'messages'])
    },

    async refuseDroppedTurns(request, texts) {
      const { messages } = request as ChatRequest
      const first = messages.findIndex(({ role }, at) => role !== 'system' && texts[at]![0]?.trim())
      if (first < 0 || first === messages.length - 1) return
      const keeps = async (body: object, text: string, all: string[]): Promise<boolean> => {
        const rendered = await render(body)
        return typeof rendered !== 'string' || rendered.split(text).length >= all.join('\0').split(text).length
      }
      if (await keeps(request, texts[first]![0]!.trim(), texts.flat())) return
      // A template that drops the turn at any length is a fault, which the gate must see.
      const short = messages.map(({ role }, at) => ({ role, content: at === first ? 'qx7' : 'a' }))
      if (!(await keeps({ model, messages: short }, 'qx7', ['qx7']))) return
      throw new DoesNotFitError(
        client.error('cut the prompt: it dropped the first turns of the conversation. Raise its context size.').message,
      )
    },

    async contextSize() {
      // A request with no prompt loads the model.
      if (!(await ask('api/generate', { model }))) return undefined
      const loaded = [(await ask('api/ps'))?.models].flat().filter(isRecord)
      const size = loaded.find(({ name }) => name === model || name === `${model}:latest`)?.context_length
      return typeof size === 'number' && size > 0 ? size : undefined
    },

    async parameters() {
      const shown = await ask('api/show', { model })
      if (!shown) return undefined
      const lines = typeof shown.parameters === 'string' ? shown.parameters : ''
      const found = lines.matchAll(/^(\w+) +(-?\d[\d.e+-]*)$/gm)
      return Object.fromEntries(Array.from(found, ([, name, value]) => [name, Number(value)]))
    },

    async complete(prompt, maxTokens) {
      const extra = Object.entries(given(extraBody)).filter(([name]) => !RENDERED.includes(name))
      const [other] = extra.find(([name]) => !SAMPLING.includes(name)) ?? []
      if (other) {
        throw client.error(
          `ends a forced start with this model's template, and the way round that cannot carry extraBody's ${printable(other)}. Leave it out, or for recall, give wording: { answerPrefix: '' }.`,
        )
      }
      const sampling = { temperature: 0, top_p: 1, ...Object.fromEntries(extra), num_predict: maxTokens }
      const stop = extraBody.stop === undefined ? undefined : [extraBody.stop].flat()
      const body = { model, prompt, raw: true, stream: false, think: false, options: { ...sampling, stop } }
      const { done, response, prompt_eval_count } = await client.json('api/generate', body)
      if (done !== true || typeof response !== 'string') throw client.error('did not finish its reply to /api/generate')
      return { text: response, promptTokens: Number(prompt_eval_count) || 0 }
    },
  }
}
