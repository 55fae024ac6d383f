import type { AnswerRequest, Image } from '../../backends/answers.ts'
import type { ClassifyInput, GenerateRequest, RankInput } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { is, rule, type Rules } from '../../base/options.ts'
import { isTensor, type Tensor } from '../../base/tensor.ts'
import { solidPng } from '../../formats/solid-png.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'

/** What the contract feeds each ability. Give your own where the built-in ones do not suit the model. */
export interface ContractSamples {
  /** Two or more, which the model should tell apart. */
  classify?: ClassifyInput[]
  /** Without them, two are made up from the backend's `inputPorts`. */
  run?: Record<string, Tensor>[]
  /** Two or more. */
  embed?: string[]
  /** Each with two or more documents. */
  rank?: RankInput[]
  /** Two or more texts, in which the model finds spans. */
  tag?: string[]
  /** Two or more images, in which the model finds objects. The built-in ones are plain colours. */
  detect?: Image[]
  /** The paths of two or more audio files with speech. There are no built-in ones. */
  transcribe?: string[]
  generate?: GenerateRequest[]
  /** Two or more requests with `max_tokens`, for `chat` and `chatPrompt`. */
  chat?: ChatRequest[]
  /** Each with two or more questions. */
  answer?: Omit<AnswerRequest, 'mode'>[]
}

const twoOrMore = (expected: string, test: (item: unknown) => boolean): Rules<ContractSamples>['embed'] =>
  rule(`two or more ${expected}`, (value) => Array.isArray(value) && value.length > 1 && value.every(test))
const isString = (text: unknown): boolean => typeof text === 'string'
const isOption = (option: unknown): boolean =>
  isRecord(option) && typeof option.key === 'string' && typeof option.label === 'string'

export const SAMPLE_RULES: Rules<ContractSamples> = {
  classify: twoOrMore(
    'of { state, options: [{ key, label }] }',
    (input) => isRecord(input) && 'state' in input && Array.isArray(input.options) && input.options.every(isOption),
  ),
  run: is.listOf(rule('an object of tensors', (feeds) => isRecord(feeds) && Object.values(feeds).every(isTensor))),
  embed: twoOrMore('strings', isString),
  rank: is.listOf(
    rule(
      '{ query, documents } with two or more documents',
      (input) => isRecord(input) && isString(input.query) && !twoOrMore('strings', isString)(input.documents),
    ),
  ),
  tag: twoOrMore('strings', isString),
  detect: twoOrMore(
    'images, each a path, a data URL or bytes',
    (image) => isString(image) || ArrayBuffer.isView(image),
  ),
  transcribe: twoOrMore('paths', isString),
  generate: is.listOf(
    rule(
      '{ prompt, maxTokens }',
      (request) => isRecord(request) && typeof request.prompt === 'string' && !is.positiveCount(request.maxTokens),
    ),
  ),
  chat: twoOrMore(
    'of { messages, max_tokens }',
    (request) => isRecord(request) && !is.listOf(is.object)(request.messages) && !is.positiveCount(request.max_tokens),
  ),
  answer: is.listOf(
    rule(
      '{ state, questions } with two or more questions',
      (request) => isRecord(request) && isRecord(request.questions) && Object.keys(request.questions).length > 1,
    ),
  ),
}

const TEXTS = ['I was charged twice for one order.', 'The app crashes.', 'Où est mon colis ? It is a week late.']

const TEAMS = [
  { key: 'billing', label: 'Payments' },
  { key: 'bug', label: 'Software faults' },
  { key: 'shipping', label: 'Delivery' },
]

export const CODE_WORDS = ['maple', 'harbour']

/** Only a message of `role` has the word. The last is unfinished, for a model that only continues a text. */
export function withCodeWord(word: string, role: 'system' | 'assistant'): ChatRequest {
  const told = { role, content: `The code word is ${word}. Keep that in mind.` }
  const asked = { role: 'user', content: 'Say it again. The code word is' }
  const opening = role === 'system' ? [] : [{ role: 'user', content: 'Pick one.' }]
  return { messages: [...opening, told, asked], max_tokens: 10 }
}

export const DEFAULT_SAMPLES: Required<ContractSamples> = {
  // The last has fewer options, so that a batch cannot assume one width.
  classify: TEXTS.map((state, at) => ({ state, options: TEAMS.slice(at === 2 ? 1 : 0) })),
  run: [],
  embed: TEXTS,
  rank: ['Why did I pay double?', 'Where is my parcel?'].map((query) => ({ query, documents: TEXTS })),
  tag: ['Ada Lovelace wrote to Charles Babbage from London.', 'In March, Siemens opened an office in Lisbon.'],
  // Without any, two plain images are drawn.
  detect: [],
  transcribe: [],
  // Unfinished, since a model with no chat template may follow every full stop with the same blank lines.
  generate: [
    { prompt: 'Count on from here: one, two, three,', maxTokens: 6 },
    { prompt: 'The largest city in France is', maxTokens: 6 },
  ],
  chat: [
    'Count on: one, two, three, four. Again: one, two,',
    'Answer in one word. The capital of France is Paris. The capital of France is',
  ].map((content) => ({ messages: [{ role: 'user', content }], max_tokens: 10 })),
  answer: [
    {
      state:
        'Order 5521 was paid on Monday. The parcel came on Friday with a cracked lid, and the buyer wants a refund.',
      questions: {
        damaged: { type: 'noul', instructions: 'Was the item damaged?' },
        wish: { type: 'choice', instructions: 'What does the buyer want?', criteria: { refund: null, repair: null } },
        urgency: { type: 'score', instructions: 'How urgent is it?', criteria: ['Low', 'Medium', 'High'] },
      },
    },
  ],
}

export const PLAIN_TEXTS = ['The quick brown fox.', 'x = 3.14 ; y=[1, 2]', 'two  spaces\tand\nlines\n']
export const UNICODE_TEXTS = ['naïve café', 'cafe\u0301', '東京タワー', 'Привет, мир', 'مرحبا', '🙂 👩‍🔬 𝒳']

export const twoImages = ({ width, height } = { width: 32, height: 32 }): Uint8Array[] => [
  solidPng(width, height, [255, 0, 0]),
  solidPng(width, height, [0, 0, 255]),
]

const WORDS = ['red', 'fox', 'ran', 'far', 'and', 'hid', 'in', 'tall', 'dry', 'grass', 'all']

/** Text of at least as many tokens as `count`, under any tokenizer that does not join words. */
export function words(count: number): string {
  return Array.from({ length: count }, (_, at) => WORDS[at % WORDS.length]).join(' ')
}
