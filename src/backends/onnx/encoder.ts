import { GateInputError } from '../../base/errors.ts'
import type { Tensor } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import type { Abilities, TextRole } from '../backend.ts'
import { type Classes, classifierHead, type Texts, textsOf } from '../heads/classifier.ts'
import { zeroShotHead } from '../heads/embedder.ts'
import { taggerHead } from '../heads/tagger.ts'
import type { Encoding, Tokenizer } from '../tokenizer.ts'
import type { OnnxOptions } from './options.ts'
import { leftAsItIs, poolOf } from './pooling.ts'
import type { SentenceFiles } from './sentence-files.ts'
import { type OutputRow, runTokens, type TokenFeeder, tokenRows } from './token-feeds.ts'

/** A model that reads each input whole, in one pass. */
export interface TextEncoder {
  feeder: TokenFeeder
  tokenizer: Tokenizer
  /** A text that is too long is cut, and not refused. */
  cuts: boolean
  prompts: SentenceFiles['prompts']
}

interface Reader {
  abilities: Abilities
  read(inputs: Texts[], role?: TextRole): Promise<(OutputRow & Encoding)[]>
}

/** The one way from an input to its tokens, so that `inputTokens` shows what the model is fed. */
function readerOf({ feeder, tokenizer, cuts, prompts }: TextEncoder, inPairs = false): Reader {
  let prepared = new Map<string, Encoding>()
  const encode = ([text, ...pair]: Texts, role?: TextRole): Encoding => {
    const texts: Texts = [(prompts[role ?? 'default'] ?? '') + text, ...pair]
    const known = role ? undefined : prepared.get(JSON.stringify([text, ...pair]))
    return known ?? tokenizer.encode(texts, cuts ? feeder.contextSize : Infinity)
  }
  return {
    abilities: {
      prepare(input) {
        prepared.clear()
        prepared = new Map(textsOf(input, inPairs).map((texts) => [JSON.stringify(texts), encode(texts)]))
      },
      inputTokens(input, role) {
        const encodings = textsOf(input, inPairs).map((texts) => encode(texts, role))
        const sequences = encodings.map(({ ids }) => [...ids])
        return { sequences, cut: encodings.some(({ cut }) => cut), vocabulary: tokenizer.size }
      },
    },
    async read(inputs, role) {
      const encodings = inputs.map((texts) => encode(texts, role))
      return (await runTokens(feeder, encodings)).map((row, at) => ({ ...row, ...encodings[at]! }))
    },
  }
}

export function classifierAbilities(encoder: TextEncoder, classes: Classes): Abilities {
  const reader = readerOf(encoder, classes.count === 1)
  const outputsOf = async (texts: Texts[]): Promise<number[][]> =>
    (await reader.read(texts)).map(({ values }) => Array.from(values))
  return { ...reader.abilities, ...classifierHead(outputsOf, classes) }
}

export function taggerAbilities(encoder: TextEncoder, classes: Classes): Abilities {
  const reader = readerOf(encoder)
  const head = taggerHead(async (text) => {
    const [output] = (await reader.read([[text]])) as [OutputRow & Encoding]
    const rows = tokenRows(output, output.ids.length)
    if (output.dims.length < 2 || rows.length < output.ids.length)
      throw new GateInputError(`onnx: the output ${printable(encoder.feeder.output)} has no row for each token`)
    return output.words.map(({ token, start, end }) => ({ start, end, outputs: Array.from(rows[token]!) }))
  }, classes)
  return { inputTokens: (text) => reader.abilities.inputTokens!(text), ...head }
}

/** `pooled` says that the graph gives one vector for a text, and not one for each token. */
export async function embedderAbilities(
  encoder: TextEncoder,
  { pooled, files, signal }: { pooled: boolean; files: SentenceFiles | undefined; signal: AbortSignal },
  options: OnnxOptions,
): Promise<Abilities> {
  if (pooled && options.pooling) {
    const output = printable(encoder.feeder.output)
    throw new GateInputError(`onnx: pooling does not apply, since the graph has pooled the output ${output} itself`)
  }
  const reader = readerOf(encoder)
  const pool = pooled ? undefined : await poolOf(options, files, signal)

  async function embed(texts: string[], role?: TextRole): Promise<Tensor> {
    const prompt = promptLength(encoder, role)
    const outputs = await reader.read(
      texts.map((text) => [text]),
      role,
    )
    const vectors = outputs.map((output) => {
      if (!pool || output.dims.length < 2) return leftAsItIs(options)(Array.from(output.values))
      return pool(
        tokenRows(output, output.ids.length).map((state) => Array.from(state)),
        prompt,
      )
    })
    return { data: Float32Array.from(vectors.flat()), dims: [texts.length, vectors[0]?.length ?? 0], type: 'float32' }
  }
  return { ...reader.abilities, embed, ...zeroShotHead(embed, options.scale) }
}

/** With the special tokens before it, and without one that ends the text. */
function promptLength({ tokenizer, prompts }: TextEncoder, role: TextRole | undefined): number {
  const prompt = prompts[role ?? 'default']
  if (!prompt) return 0
  const { ids } = tokenizer.encode([prompt])
  return ids.length - Number(ids.at(-1) !== tokenizer.tokenize(prompt).at(-1))
}
