// A language model with no weights. It knows a few replies to each question, each with a logit.
import { type Abilities, type ChatRequest, defineBackend } from '../../src/core.ts'

const WORDS = 'It is noon midday now late The the re there shop opens at nine Come early Bye Sure'.split(' ')
const PIECES = ['<end>', ...WORDS.flatMap((word) => [word, ` ${word}`]), '\n\n']
const VOCABULARY = [...PIECES, ...Array.from({ length: 128 }, (_, code) => String.fromCharCode(code))]
const END = 0

function tokenize(text: string): number[] {
  const tokens: number[] = []
  for (let at = 0; at < text.length; at += VOCABULARY[tokens.at(-1)!].length) {
    const [longest] = VOCABULARY.filter((piece) => text.startsWith(piece, at)).sort((a, b) => b.length - a.length)
    tokens.push(VOCABULARY.indexOf(longest))
  }
  return tokens
}
const detokenize = (tokens: number[]) => tokens.map((token) => VOCABULARY[token]).join('')

/** By question: replies and their logits. A `|` forces a break between two tokens. */
export type Knowledge = Record<string, Record<string, number>>

export const KNOWN: Knowledge = {
  'Time?': { 'It is noon now. The shop opens at nine. Come early.': 12, 'It is midday now. Bye.': 11.9 },
  'Shop?': { 'The shop opens at nine. It is late now. Bye.': 12 },
  'Where?': { 'Come there.\n\nBye.': 12, 'Come the|re now.': 11.9 },
}
export const QUESTIONS = Object.keys(KNOWN)

export interface ToyOptions {
  knows?: Knowledge
  /** It gives only `message` and `finish_reason`. */
  textOnly?: boolean
  template?(request: ChatRequest): string
  /** The token that its sampler stops on. */
  eos?: string | false
  /** Its own limit on a reply, in place of the request's. */
  cap?: number
  ignoresStop?: boolean
  /** Added to logits by its sampler alone. */
  bias?: Record<string, number>
  /** Changes the text after the tokens were chosen. */
  decode?(text: string): string
  scale?: number
}

const usualTemplate = ({ messages }: ChatRequest) =>
  `${messages.map(({ role, content }) => `${role}: ${content as string}\n`).join('')}>`

export function toyAbilities(options: ToyOptions = {}): Abilities {
  const { knows = KNOWN, template = usualTemplate, eos = '<end>', bias = {}, scale = 1 } = options
  const chatPrompt = (request: ChatRequest) => ({ text: template(request), tokens: tokenize(template(request)) })

  function logitsAfter(tokens: number[]): Float32Array {
    const start = tokens.indexOf(VOCABULARY.indexOf('>')) + 1
    const row = new Float32Array(VOCABULARY.length)
    row[VOCABULARY.indexOf('!')] = 1
    const question = Object.keys(knows).find((one) => detokenize(tokens.slice(0, start)).includes(one))
    for (const [reply, logit] of Object.entries(start > 0 && question ? knows[question] : {})) {
      const path = [...reply.split('|').flatMap(tokenize), END]
      const next = path[tokens.length - start]
      if (tokens.slice(start).every((token, at) => token === path[at])) row[next] = Math.max(row[next], logit)
    }
    return row.map((logit) => logit * scale)
  }

  function chat(request: ChatRequest) {
    const [prompt, tokens] = [chatPrompt(request).tokens, [] as number[]]
    const stops = options.ignoresStop ? [] : [request.stop ?? []].flat()
    let [content, finish_reason] = ['', 'length']
    while (finish_reason === 'length' && tokens.length < (options.cap ?? request.max_tokens!)) {
      const row = logitsAfter([...prompt, ...tokens]).map((logit, token) => logit + (bias[VOCABULARY[token]] ?? 0))
      tokens.push(row.indexOf(Math.max(...row)))
      if (VOCABULARY[tokens.at(-1)!] === eos) finish_reason = 'stop'
      else content = detokenize(tokens.filter((token) => token !== END))
      const stop = stops.find((one) => content.includes(one))
      if (stop) [content, finish_reason] = [content.split(stop)[0], 'stop']
    }
    const reply = { message: { content: options.decode?.(content) ?? content }, finish_reason }
    return options.textOnly ? reply : { ...reply, tokens }
  }

  if (options.textOnly) return { chat }
  const scoreTokens = (tokens: number[]) => tokens.map((_, at) => logitsAfter(tokens.slice(0, at + 1)))
  return { chat, chatPrompt, scoreTokens, tokenize, detokenize, specialTokens: { ends: [END] } }
}

export const toyChat = (options: ToyOptions = {}) =>
  defineBackend({
    name: 'toy',
    identity: () => ({ settings: { options: String(Math.random()) } }),
    open: () => toyAbilities(options),
  })

/** A backend that answers every request with what `answer` gives. */
export const scriptedChat = (answer: (request: ChatRequest) => unknown) =>
  defineBackend({ name: 'scripted', open: () => ({ chat: answer as Abilities['chat'] }) })
