import { GateInputError } from '../../base/errors.ts'
import type { Tensor } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import type { Abilities, ClassifyInput } from '../backend.ts'
import { classifierHead, configLabels, type Texts, textsOf } from '../heads/classifier.ts'
import { meanPool, zeroShotHead } from '../heads/embedder.ts'
import type { Encoding, Tokenizer } from '../tokenizer.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'
import type { OnnxOptions } from './options.ts'
import { type OutputRow, runTokens, type TokenFeeder } from './token-feeds.ts'

export interface TextModel {
  graph: Graph
  ids: Port
  output: Port
  tokenizer: Tokenizer
  /** The config.json beside the model, or an empty object. */
  config: Record<string, unknown>
}

/** What a graph that reads token ids can do, which follows from its output. */
export function textAbilities(model: TextModel, options: OnnxOptions): Abilities {
  const { graph, ids, output, tokenizer } = model
  const task = options.task ?? taskOf(output)
  const contextSize = contextSizeOf(model, options, task === 'language-model' ? Infinity : 512)
  const feeder: TokenFeeder = {
    graph,
    ids,
    output: output.name,
    padId: tokenizer.padId,
    padTo: options.padTo,
    contextSize,
  }
  const common: Abilities = {
    ...(Number.isFinite(contextSize) && { contextSize }),
    tokenize: (text) => tokenizer.tokenize(text),
  }
  // An encoder's tokenizer may drop case and accents, so only a language model spells tokens back.
  const detokenize = (tokens: number[]): string => tokenizer.detokenize(tokens)
  if (task === 'language-model') return { ...common, detokenize, scoreTokens: (tokens) => scoreTokens(feeder, tokens) }

  const inPairs = task === 'classifier' && fixedSize(output, -1) === 1
  let prepared = new Map<string, Encoding>()
  const encode = (texts: Texts): Encoding => prepared.get(JSON.stringify(texts)) ?? tokenizer.encode(...texts)
  const prepare = (input: ClassifyInput): void => {
    prepared = new Map(textsOf(input, inPairs).map((texts) => [JSON.stringify(texts), tokenizer.encode(...texts)]))
  }

  if (task === 'embedding') {
    const embed = async (texts: string[]): Promise<Tensor> => {
      const encodings = texts.map((text) => encode([text]))
      const rows = await runTokens(feeder, encodings)
      const vectors = rows.map((row, at) => meanPool(row, options.pooling === 'cls' ? 1 : encodings[at]!.ids.length))
      return { data: Float32Array.from(vectors.flat()), dims: [texts.length, vectors[0]?.length ?? 0], type: 'float32' }
    }
    return { ...common, prepare, embed, ...zeroShotHead(embed, options.scale) }
  }

  const logitsOf = async (texts: Texts[]): Promise<number[][]> =>
    (await runTokens(feeder, texts.map(encode))).map(({ values }) => Array.from(values))
  return {
    ...common,
    prepare,
    ...classifierHead(logitsOf, { labels: options.labels ?? configLabels(model.config), count: fixedSize(output, -1) }),
  }
}

function taskOf({ name, shape }: Port): NonNullable<OnnxOptions['task']> {
  if (/logits/.test(name)) return shape.length === 3 ? 'language-model' : 'classifier'
  if (/embed|hidden_state/.test(name)) return 'embedding'
  throw new GateInputError(
    `onnx: cannot tell what the output ${printable(name)} holds. Give task: 'classifier', 'embedding' or 'language-model'.`,
  )
}

function contextSizeOf({ ids, tokenizer, config }: TextModel, options: OnnxOptions, fallback: number): number {
  // A tokenizer with no limit of its own says 1e30.
  const known = (...sizes: unknown[]): number[] =>
    sizes.filter((size): size is number => typeof size === 'number' && size < 1e9)
  const chosen = known(fixedSize(ids, 1), options.padTo, options.contextSize)
  const sizes = [
    ...chosen,
    ...known(config.max_position_embeddings),
    ...(options.contextSize ? [] : known(tokenizer.config.model_max_length)),
  ]
  return sizes.length > 0 ? Math.min(...sizes) : fallback
}

async function* scoreTokens(feeder: TokenFeeder, tokens: number[]): AsyncGenerator<Float32Array> {
  if (tokens.length === 0) return
  const [{ values, dims }] = (await runTokens(feeder, [{ ids: tokens, typeIds: undefined }])) as [OutputRow]
  const width = dims.at(-1)!
  for (let at = 0; at < tokens.length; at++) yield new Float32Array(values.slice(at * width, (at + 1) * width))
}
