import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, type Rules } from '../../base/options.ts'
import { isPrompts, type Prompts } from '../role-prompts.ts'

export interface OpenAiCompatibleOptions {
  /** The server's address, up to `/chat/completions`. Most end in `/v1`. */
  baseUrl: string
  /** The name under which the server offers the model. */
  model: string
  /** Sent as a bearer token, and kept out of every message and record. */
  apiKey?: string | undefined
  /** A tokenizer.json, or its folder or `hf:` repository. Default: the server's `/tokenize`, where it has one. */
  tokenizer?: string | undefined
  name?: string | undefined
  /** What the model is for. Default: whichever of these the server answers when it is opened. */
  serves?: 'chat' | 'embeddings' | 'rerank' | undefined
  /** What your application puts before a text that it embeds. A server adds none. */
  prompts?: Prompts | undefined
  /** The most tokens that fit. Default: what the server's list of models says. */
  contextSize?: number | undefined
  /** Whether the model takes images. Default: what llama-server says, and false for other servers. */
  vision?: boolean | undefined
  /** How many of the likeliest first tokens to ask for. Default 1,000 from llama-server, and 20 from others. */
  topLogprobs?: number | undefined
  /** How long one request may take, in milliseconds. Default: 10 minutes. */
  timeout?: number | undefined
  /** How often a request is sent again after a 429 or a 503. Default 4. */
  retries?: number | undefined
  /** The most requests under way at once. Default 4. */
  concurrency?: number | undefined
  /** Members to add to each request for an output, or to leave out of it when `undefined`. Never the input. */
  extraBody?: Record<string, unknown> | undefined
}

/** The options that shape requests, whoever starts the server. */
export type RequestOptions = Pick<
  OpenAiCompatibleOptions,
  'serves' | 'prompts' | 'topLogprobs' | 'timeout' | 'concurrency' | 'extraBody'
>

export const REQUEST_RULES: Rules<RequestOptions> = {
  serves: is.oneOf('chat', 'embeddings', 'rerank'),
  prompts: isPrompts,
  topLogprobs: is.positiveCount,
  timeout: is.positive,
  concurrency: is.positiveCount,
  extraBody: is.object,
}

/** `documents` is one too, but only to rank: a chat template may take some of its own. */
const INPUT_MEMBERS = ['messages', 'prompt', 'input', 'query', 'texts']
const ENDPOINT = /\/(completions|embeddings|rerank)\/?$/

export function refuseInputs({ extraBody = {} }: RequestOptions, members: string[], where = 'openaiCompatible'): void {
  const member = members.find((name) => name in extraBody)
  if (member) {
    throw new GateInputError(
      `${where}: extraBody cannot hold ${member}, which would take the place of every case. Put that text in the cases.`,
    )
  }
}

export function checkExtraBody(where: string, options: RequestOptions & { model: string }): void {
  refuseInputs(options, INPUT_MEMBERS, where)
  if ((options.extraBody?.model ?? options.model) !== options.model)
    throw new GateInputError(`${where}: extraBody names another model. Give it as model.`)
}

// No message shows `apiKey` or `baseUrl`: a key is sometimes pasted into the address.
export function checkServerOptions(options: OpenAiCompatibleOptions): void {
  if (isRecord(options) && options.system !== undefined) {
    throw new GateInputError(
      "openaiCompatible: it sends no system prompt. Put that text in the cases, or in the server's chat template.",
    )
  }
  checkOptions(
    'openaiCompatible',
    options,
    {
      baseUrl: is.anything,
      model: is.text,
      apiKey: is.anything,
      tokenizer: is.text,
      name: is.text,
      contextSize: is.positiveCount,
      vision: is.boolean,
      retries: is.count,
      ...REQUEST_RULES,
    },
    ['baseUrl', 'model'],
  )
  checkExtraBody('openaiCompatible', options)
  const refuse = (problem: string): never => {
    throw new GateInputError(`openaiCompatible: ${problem}`)
  }
  const { baseUrl, apiKey = '' } = options
  if (typeof apiKey !== 'string' || /[^ -~]/.test(apiKey.trim())) refuse('apiKey must be one line of ASCII text')
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined
  if (url?.username || url?.password || url?.search)
    refuse('baseUrl must hold no credentials and no query. Use apiKey.')
  if (!url || !/^https?:$/.test(url.protocol) || ENDPOINT.test(url.pathname)) {
    refuse(
      'baseUrl must be an http or https address that ends in /v1, such as http://127.0.0.1:8080/v1, or in what else comes before /chat/completions',
    )
  }
}
