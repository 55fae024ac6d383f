import { isRecord } from '../base/errors.ts'
import { checkOptions, is, rule, type Rule } from '../base/options.ts'
import type { Tensor } from '../base/tensor.ts'
import type { Distribution } from '../kinds/distribution/shapes.ts'
import type { Detection } from '../kinds/detections/read.ts'
import type { ChatReply, ChatRequest } from '../kinds/reply/chat.ts'
import type { Span } from '../kinds/spans/read.ts'
import type { TopRow } from '../kinds/top-tokens/row.ts'
import type { Transcript } from '../kinds/transcript/read.ts'
import type { AnswerReply, AnswerRequest, Image, Question } from './answers.ts'
import { type Device, type DeviceName, type DeviceRequest, isDeviceName } from './device.ts'

export type Awaitable<T> = T | Promise<T>

export interface ClassifyInput {
  /** Text, or any JSON value. */
  state: unknown
  images?: Image[]
  /** `label` is what the model sees: the option's description, or else its key. */
  options: { key: string; label: string }[]
}

export interface RankInput {
  query: string
  documents: string[]
}

/** Which side of a search a text is on. Some embedding models put another prompt before each. */
export type TextRole = 'query' | 'document'

/** What a model is fed for one input. */
export interface InputTokens {
  /** With their special tokens. A cross-encoder has one sequence for each pair. */
  sequences: number[][]
  /** It was too long, and `truncate` cut it. */
  cut: boolean
  /** The number of tokens that the tokenizer knows. Two sides with other numbers have other vocabularies. */
  vocabulary: number
}

/** A tensor that `run` takes. A dimension that varies is a name. */
export interface InputPort {
  name: string
  type: string
  shape: readonly (number | string)[]
}

export interface TopTokensRequest {
  tokens: number[]
  /** The first row is the one after `tokens[from]`. The tokens before that are only context. */
  from: number
  /** How many of the likeliest tokens each row should hold. A backend may give more, or as many as it can. */
  count: number
  /** For each row, more tokens whose logits are wanted. A backend gives them all, or ignores this. */
  also?: number[][]
}

export interface GenerateRequest {
  prompt: string
  /** The start of the answer, forced. It is not part of the returned text. */
  answerPrefix?: string
  maxTokens: number
}

export interface GenerateReply {
  text: string
  /** The tokens that the model was fed, with its chat template. */
  promptTokens?: number
  tokens?: number[]
  /** When each token arrived, in milliseconds from the start of the request. */
  tokenTimesMs?: number[]
  /** The device memory in use, and held by the runtime's allocator, at their highest during the request. */
  peakVramBytes?: number
  peakReservedBytes?: number
}

export interface ChatOptions {
  /**
   * `cold`: reuse nothing that an earlier request left in a prefix cache. `warm`: reuse it as an application would, which
   * on a server means no flag at all. Default: `warm` on a server, and `cold` in process.
   */
  cache?: 'cold' | 'warm'
}

/** A chat request as the model reads it, up to the start of the reply. */
export interface ChatPrompt {
  text: string
  /** With every special token, such as a BOS that the runtime adds. */
  tokens: number[]
}

/** Token ids, as the model's files or its runtime state them. What they do not state is left out. */
export interface SpecialTokens {
  bos?: number
  /** Whether `bos` is put before a plain text. */
  addsBos?: boolean
  eos?: number
  /** Every token that ends a reply. */
  ends?: number[]
  /** Those of `ends` that the runtime adds to what the model's files state, as llama.cpp does by their names. */
  addedEnds?: number[]
}

/** What shapes an app's outputs, and a gate's own calls may not show. */
export interface OutputSettings {
  /** The names of its classes, where users get these and not a class's number. */
  labels?: string[]
  /** The form of its outputs, as the option that chooses it is written. */
  format?: string
  /** Whether a text that is too long for the model is cut. If not, the model gets it whole, and may throw. */
  cutsLongTexts?: boolean
  /** How its text differs from the tokens that it wrote. Each follows "a reply", as in `'lacks the special token "<s>"'`. */
  decoding?: string[]
  /** What makes it write other tokens than the likeliest, by the names of generation_config.json. */
  sampling?: Record<string, unknown>
  /** The most tokens that the app lets it write. `null` leaves that to the runtime. */
  maxNewTokens?: number | null
  /** Where `sampling` and `maxNewTokens` come from, if they are only defaults that a call can override. */
  source?: string
}

/** What an open backend can do. It has only some of these, and a gate that needs a missing one says which. */
export interface Abilities {
  /** Probabilities by key, or in the order of the options. */
  classify?(input: ClassifyInput): Awaitable<Distribution>
  classifyBatch?(inputs: ClassifyInput[]): Awaitable<Distribution[]>
  /** Tokenises or decodes ahead of a `classify` call with the same object, so that this work is timed apart. */
  prepare?(input: ClassifyInput): Awaitable<void>
  run?(feeds: Record<string, Tensor>): Awaitable<Record<string, Tensor>>
  /** One row for each text. `role` is given only in a gate with `queries`. */
  embed?(texts: string[], role?: TextRole): Awaitable<Tensor>
  /** The model's own scores, in the documents' order. */
  rank?(input: RankInput): Awaitable<number[]>
  /** `text.slice(start, end)` is each span's text. */
  tag?(text: string): Awaitable<Span[]>
  detect?(image: Image): Awaitable<Detection[]>
  transcribe?(audioPath: string): Awaitable<string>
  /** A gate calls it so when `outputSettings.format` is stated, to get the timestamps too. */
  transcribe?(audioPath: string, asFormatted: true): Awaitable<Transcript>
  /** What the model is fed for the input of `classify`, `rank` or `tag`, or for one text of `embed`. */
  inputTokens?(input: string | ClassifyInput | RankInput, role?: TextRole): Awaitable<InputTokens>
  /** The text's own tokens, with no special token added. */
  tokenize?(text: string): Awaitable<number[]>
  detokenize?(tokens: number[]): Awaitable<string>
  /** The logits after each forced token: as many rows as tokens. */
  scoreTokens?(tokens: number[]): AsyncIterable<Float32Array> | Iterable<Float32Array>
  /** The likeliest tokens after each forced token. Without it, a gate takes them from `scoreTokens`. */
  topTokens?(request: TopTokensRequest): AsyncIterable<TopRow> | Iterable<TopRow>
  /** Greedy generation. */
  generate?(request: GenerateRequest): Awaitable<GenerateReply>
  /** One reply to an OpenAI chat request. A gate's requests are greedy, and have `max_tokens`. */
  chat?(request: ChatRequest, options?: ChatOptions): Awaitable<ChatReply>
  /** What `chat` would feed the model. With this and `topTokens`, a gate can score a reply. */
  chatPrompt?(request: ChatRequest): Awaitable<ChatPrompt>
  specialTokens?: SpecialTokens
  answer?(request: AnswerRequest): Awaitable<AnswerReply>
  splitPrompt?(state: unknown, question: Question): Awaitable<{ prefix: number[]; suffix: number[]; whole: number[] }>
  /** A classifier's classes, in order. A case without options takes these. Names may repeat. */
  labels?: string[]
  outputSettings?: OutputSettings
  /** What `run` takes, so that a gate can make up inputs. */
  inputPorts?: InputPort[]
  /** By ability: what a gate that rests on it must say in its notes, or for one that is missing, how to get it. */
  abilityNotes?: Record<string, string>
  /** The most tokens that fit. A longer input throws `DoesNotFitError`. */
  contextSize?: number
  /** True when `classify` and `answer` look at `images`. Without it, a gate never sends one. */
  vision?: boolean
  /** True when the outputs come from a recording, so that their timings mean nothing. */
  replayed?: boolean
  /** What a replay could not check, such as the hash of a model file that is absent. */
  unverified?: string[]
  /** As measured after loading, never copied from the request. */
  device?: Device
  close?(): Awaitable<void>
}

export interface OpenContext {
  device: DeviceRequest
  /** Aborts when the test times out or the run is cancelled. */
  signal: AbortSignal
  /** The gate's `truncate`: cut a text that is too long as production does, in place of throwing `DoesNotFitError`. */
  truncate?: true
  /** A backend that answers from a file calls this before it writes an answer to it. That blocks a release, and may throw. */
  onRecord?: () => void
  /** Asked on closing: whether an error ended the run before it had asked for all that it wanted. */
  wasCutShort?: () => boolean
}

/** What decides a backend's outputs. It is known without loading the model. */
export interface BackendIdentity {
  /** Such as "onnxruntime-node 1.31.1". */
  runtime?: string
  /** The files that the outputs depend on, each a path or an `hf:` name. */
  files?: string[]
  /** Those of `files` that were found, and that an older record may lack: beside the model, or through a script, where they may be absent. */
  found?: { beside?: string[]; optional?: string[] }
  /** The packages that `runtime` consists of, with their versions. */
  versions?: Record<string, string>
  /** What the outputs also depend on, and this cannot show, as in "the weights behind the server". */
  unseen?: string[]
  /** The options that the outputs depend on, as plain JSON. Never a secret. */
  settings?: Record<string, unknown>
  /** A digest of what else tells it from another backend on this machine, such as its environment. It is never stored. */
  launch?: string
}

/** A lazy description of a model on a runtime. Nothing loads until a test needs it. */
export interface Backend {
  readonly name: string
  /** A device of its own. Without one, a reference runs on the CPU, and a candidate where its suite says. */
  readonly device?: DeviceName
  open(context: OpenContext): Awaitable<Abilities>
  identity?(): Awaitable<BackendIdentity>
  /** The same model under settings that should not matter, by name. Calibration measures the noise on these. */
  variations?(): Record<string, Backend>
}

export const isBackend: Rule = rule(
  'a backend, such as onnx({ model }), llamaCpp({ model }) or defineBackend({ name, open })',
  (value) => isRecord(value) && typeof value.name === 'string' && typeof value.open === 'function',
)

/** Describes a backend of your own. `open` returns only the abilities that it has. */
export function defineBackend(backend: Backend): Backend {
  checkOptions(
    'defineBackend',
    backend,
    { name: is.text, device: isDeviceName, open: is.function, identity: is.function, variations: is.function },
    ['name', 'open'],
  )
  return { ...backend }
}
