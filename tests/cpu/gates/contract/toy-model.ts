import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Abilities } from '../../../../src/backends/backend.ts'
import { readImage } from '../../../../src/backends/image-bytes.ts'
import { topTokensOf } from '../../../../src/backends/top-tokens.ts'
import { DoesNotFitError } from '../../../../src/base/errors.ts'
import { seededRandom } from '../../../../src/base/random.ts'

const CONTEXT_SIZE = 400

const tokenize = (text: string) => [...Buffer.from(text)]

function noise(count: number, ...seed: unknown[]) {
  const random = seededRandom(JSON.stringify(seed))
  return Array.from({ length: count }, () => random.next())
}

function distribution(keys: string[], ...seed: unknown[]) {
  const weights = noise(keys.length, ...seed)
  const total = weights.reduce((sum, weight) => sum + weight)
  return Object.fromEntries(keys.map((key, at) => [key, weights[at] / total]))
}

function fitting(text: unknown) {
  const { length } = Array.isArray(text) ? text : tokenize(String(text))
  if (length > CONTEXT_SIZE) throw new DoesNotFitError(`${length} tokens`)
  return length
}

const classify: Abilities['classify'] = ({ state, options, images }) =>
  distribution(
    options.map(({ key }) => key),
    fitting(state),
    state,
    images,
  )

/** What the toy needs beyond the built-in samples. It hears any file. */
export const samples = {
  run: [1, 2].map((value) => ({ x: { data: [value], dims: [1] } })),
  transcribe: ['toy-model.ts', 'faults.ts'].map((name) => join(import.meta.dirname, name)),
}

/** Every ability, done right, on outputs that are hashes of the inputs. Tests plant one fault at a time in it. */
export const toy: any = {
  contextSize: CONTEXT_SIZE,
  vision: true,
  device: { kind: 'cpu', name: 'toy' },
  labels: ['billing', 'bug', 'shipping'],
  inputPorts: [{ name: 'x', type: 'float32', shape: ['batch'] }],
  abilityNotes: {},
  prepare() {},
  classify,
  classifyBatch: (inputs) => inputs.map((input) => classify(input) as number[]),
  run: ({ x }) => ({ y: { data: noise(2, x), dims: [1, 2] } }),
  embed: (texts) => ({ data: texts.flatMap((text) => noise(4, fitting(text), text)), dims: [texts.length, 4] }),
  rank: ({ query, documents }) => documents.map((text) => noise(1, fitting(query + text), query, text)[0]),
  tag(text) {
    fitting(text)
    return Array.from(text.matchAll(/\p{Lu}\p{L}+/gu), ({ 0: word, index: start }) => ({
      label: 'NAME',
      start,
      end: start + word.length,
      score: noise(1, word)[0],
    }))
  },
  async detect(image) {
    const [score, x, y] = noise(3, (await readImage(image)).bytes)
    return [{ label: 'thing', score, box: { xmin: 8 * x, ymin: 8 * y, xmax: 16 + 8 * x, ymax: 16 + 8 * y } }]
  },
  transcribe: (path) => `take ${noise(1, readFileSync(path))[0]}`,
  inputTokens(input) {
    const texts =
      typeof input === 'string'
        ? [input]
        : 'query' in input
          ? input.documents.map((text) => input.query + text)
          : [String(input.state)]
    texts.forEach(fitting)
    return { sequences: texts.map(tokenize), cut: false, vocabulary: 256 }
  },
  tokenize,
  detokenize: (tokens) => Buffer.from(tokens).toString(),
  *scoreTokens(tokens) {
    fitting(tokens)
    // One buffer for every row, as a runtime may do.
    const row = new Float32Array(256)
    for (const at of tokens.keys()) {
      row.set(noise(256, tokens.slice(0, at + 1)).map((value) => 40 * value))
      yield row.fill(-Infinity, 0, 1)
    }
  },
  topTokens: (request) => topTokensOf({ scoreTokens: toy.scoreTokens }, request),
  generate({ prompt, answerPrefix = '', maxTokens }) {
    const tokens = noise(maxTokens, prompt, answerPrefix).map((value) => 97 + Math.floor(value * 26))
    const promptTokens = fitting(prompt + answerPrefix)
    return { text: Buffer.from(tokens).toString(), tokens, promptTokens, tokenTimesMs: [...tokens.keys()] }
  },
  outputSettings: { sampling: {} },
  specialTokens: { bos: 1, addsBos: true, eos: 2, ends: [2] },
  chatPrompt({ messages }) {
    const text = messages.map(({ role, content }) => `${role}: ${content as string}\n`).join('')
    return { text, tokens: [1, ...tokenize(text)] }
  },
  chat(request) {
    const prompt = toy.chatPrompt(request)
    const letters = toy.generate({ prompt: prompt.text, maxTokens: 6 }).tokens
    const tokens = [...letters, 2].slice(0, request.max_tokens)
    return {
      message: { content: toy.detokenize(letters.slice(0, tokens.length)) },
      finish_reason: tokens.at(-1) === 2 ? 'stop' : 'length',
      tokens,
      usage: { prompt_tokens: prompt.tokens.length, completion_tokens: tokens.length },
    }
  },
  answer({ state, questions, images, mode }) {
    const answers = Object.entries(questions).map(([name, question]) => {
      const keys = question.type === 'noul' ? ['yes', 'no'] : Object.keys(question.criteria)
      const probabilities = distribution(keys, state, question, images)
      const choice = keys.toSorted((a, b) => probabilities[b] - probabilities[a])[0]
      const score = keys.reduce((sum, key, level) => sum + level * probabilities[key], 0)
      return [name, { type: question.type, probabilities, noul: probabilities.yes, choice, score, legend: {} }]
    })
    const documentTokens = fitting(state)
    const evaluatedTokens = documentTokens * (mode === 'shared' ? 1 : answers.length) + 10 * answers.length
    return { answers: Object.fromEntries(answers), documentTokens, evaluatedTokens }
  },
  splitPrompt(state, { instructions }) {
    const [prefix, suffix] = [tokenize(String(state)), tokenize(instructions)]
    return { prefix, suffix, whole: [...prefix, ...suffix] }
  },
} satisfies Abilities
