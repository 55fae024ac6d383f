import { defineBackend } from '../../../../src/core.ts'

function withVocabulary(split, separator = '') {
  const pieces = []
  const ids = new Map()
  const idOf = (piece) => ids.get(piece) ?? ids.set(piece, pieces.push(piece) - 1).get(piece)
  return {
    tokenize: (text) => split(text).map(idOf),
    detokenize: (tokens) => tokens.map((id) => pieces[id]).join(separator),
  }
}

export const TOKENIZERS = {
  bytes: {
    tokenize: (text) => [...Buffer.from(text)],
    detokenize: (tokens) => Buffer.from(tokens).toString(),
  },
  // Tokens form across joins, as in BPE: a space joins the next word, and line breaks join each other.
  pieces: withVocabulary((text) => text.match(/ ?[A-Za-z]{1,5}|[.]?\n+|./gsu) ?? []),
  // It loses the spacing.
  words: withVocabulary((text) => text.split(/\s+/).filter(Boolean), ' '),
  // It puts a space before every text, as SentencePiece does.
  prefixed: withVocabulary((text) => ` ${text}`.match(/ ?[A-Za-z]+|./gsu)),
  // Each token depends on all the text before it.
  fours: withVocabulary((text) => text.match(/.{1,4}/gsu) ?? []),
}

export const VALUE = /CURVE-\w{4}-\w{4}/g

/** Answers with every value in the prompt. */
export const copyValues = (prompt) => prompt.match(VALUE)?.join(', ') ?? 'I do not know.'

/** A backend whose answer is a function of its prompt. It keeps the prompts that it was sent. */
export function scripted(answer = copyValues, { name = 'scripted', ...abilities } = {}) {
  const prompts = []
  const backend = defineBackend({
    name,
    open: () => ({
      ...TOKENIZERS.pieces,
      async generate({ prompt }) {
        prompts.push(prompt)
        const reply = await answer(prompt)
        return typeof reply === 'string' ? { text: reply } : reply
      },
      ...abilities,
    }),
  })
  return Object.assign(backend, { prompts })
}

export const countTokens = (text) => TOKENIZERS.pieces.tokenize(text).length

/** It sees only the end of its prompt, and does not say so. */
export const seesLast = (tokens, options = {}) =>
  scripted(
    (prompt) => copyValues(TOKENIZERS.pieces.detokenize(TOKENIZERS.pieces.tokenize(prompt).slice(-tokens))),
    options,
  )

export const ALL_SYSTEMS = ['dense_full_kv', 'sliding_window', 'matched_hot_window', 'chunk_rag', 'natural_memory']

export const failures = (result) => result.checks.filter(({ status }) => status === 'failed')
export const check = (result, name) => result.checks.find((one) => one.name.includes(name))

/** A result as it is on any run. */
export const withoutTimings = (result) =>
  JSON.parse(
    JSON.stringify(result, (key, value) =>
      /_(ms|s|gb)$|_million_|^(resumed|preparatory)$/.test(key) ? undefined : value,
    ),
  )
