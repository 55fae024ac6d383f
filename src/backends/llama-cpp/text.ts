import type { LlamaModel, Token } from 'node-llama-cpp'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { Prompt } from '../heads/prompts.ts'

/** Turns prompts into tokens, through the model's chat template. */
export interface Encoder {
  /** One user message, and the forced start of the reply. */
  whole(message: string, answerPrefix?: string): Token[]
  /** A whole conversation, from the template's variables. Absent without a template. */
  conversation?(variables: object): { text: string; tokens: Token[] }
  /** The same prompt tokenised in two parts, as a prefix cache does it. */
  prefix(document: string): Token[]
  suffix(prompt: Prompt): Token[]
  /** For each reply, the tokens that begin it: with and without a space in front. */
  replyTokens(prompt: Prompt): Token[][]
}

export const sameTokens = (one: readonly number[], other: readonly number[]): boolean =>
  one.length === other.length && one.every((token, at) => token === other[at])

const MARKER = 'vitest-model-gates:message'

type Render = (variables: object) => string

async function templateOf(model: LlamaModel, source: string): Promise<Render> {
  const { Template } = await import('@huggingface/jinja')
  const usual = {
    add_generation_prompt: true,
    bos_token: model.tokens.bosString ?? '',
    eos_token: model.tokens.eosString ?? '',
  }
  let template: InstanceType<typeof Template> | undefined
  return (variables) => {
    try {
      template ??= new Template(source)
      return template.render({ ...usual, ...variables })
    } catch (error) {
      throw templateError(`does not render (${printable(messageOf(error), 200)})`)
    }
  }
}

const templateError = (problem: string): Error =>
  new GateInputError(`llamaCpp: the chat template ${problem}. Give another as chatTemplate, or false for none.`)

export async function createEncoder(model: LlamaModel, chatTemplate: string | false | undefined): Promise<Encoder> {
  const source = chatTemplate ?? model.fileInfo.metadata.tokenizer.chat_template
  const template = source ? await templateOf(model, source) : undefined
  // An answer is read from the first token of the reply.
  const render = (content: string): string =>
    template ? template({ messages: [{ role: 'user', content }], enable_thinking: false }) : content

  const withBos = (tokens: Token[]): Token[] => {
    const { bos, shouldPrependBosToken } = model.tokens
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens
  }

  /** What the template puts before the message, what it makes of the message, and what it puts after. */
  const frame = (message: string): [head: string, body: string, tail: string] => {
    const [head = '', tail, again] = render(MARKER).split(MARKER)
    const text = render(message)
    if (tail === undefined || again !== undefined || !text.startsWith(head) || !text.endsWith(tail)) {
      throw templateError('does not put the message in one fixed place')
    }
    return [head, text.slice(head.length, text.length - tail.length), tail]
  }

  const continuing = (text: string, special: boolean): Token[] => model.tokenize(text, special, 'trimLeadingSpace')

  // One string gives the tokens that any other runtime would, but a user's text must never become a control token.
  const encode = (head: string, body: string, tail: string, answer: string, first: boolean): Token[] => {
    const own = body + answer
    const opening = first ? (text: string) => model.tokenize(text, true) : (text: string) => continuing(text, true)
    const tokens = sameTokens(model.tokenize(own, true), model.tokenize(own, false))
      ? opening(head + body + tail + answer)
      : opening(head).concat(continuing(body, false), continuing(tail, true), continuing(answer, false))
    return first ? withBos(tokens) : tokens
  }

  return {
    whole: (message, answerPrefix = '') => encode(...frame(message), answerPrefix, true),

    // As on a server, a control token that a message spells is one.
    conversation:
      template &&
      ((variables) => {
        const text = template(variables)
        return { text, tokens: withBos(model.tokenize(text, true)) }
      }),

    prefix(prefix) {
      const [head, document] = frame(prefix)
      return encode(head, document, '', '', true)
    },

    suffix({ prefix, suffix }) {
      const [, body, tail] = frame(prefix + suffix)
      const [, document] = frame(prefix)
      if (!body.startsWith(document)) throw templateError('writes the document differently for each question')
      return encode('', body.slice(document.length), tail, '', false)
    },

    replyTokens: ({ replies }) =>
      replies.map((reply) => {
        const begins = (token: Token): boolean => {
          const text = model.detokenize([token]).trim()
          return text !== '' && reply.startsWith(text)
        }
        const firsts = [reply, ` ${reply}`].flatMap((text) => continuing(text, false).slice(0, 1))
        const tokens = [...new Set(firsts)].filter(begins)
        if (tokens.length === 0) throw new GateInputError(`llamaCpp: the model has no token that begins "${reply}"`)
        return tokens
      }),
  }
}
