import { GateInputError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { plural } from '../../base/text.ts'
import { argmax } from '../../kinds/distribution/measure-row.ts'
import type { Abilities, GenerateReply, GenerateRequest } from '../backend.ts'
import type { Classes } from '../heads/classifier.ts'
import type { Tokenizer } from '../tokenizer.ts'
import { fixedSize } from './graph.ts'
import type { OnnxOptions } from './options.ts'
import { isPast, type Past, presentsOf } from './past.ts'
import { statedEnds, templateOf } from './stated.ts'
import { batchRows, feedsFor, refuseIfLong, runTokens, type TokenFeeder, tokenRows } from './token-feeds.ts'

/** Feeds more tokens of one text, and gives the logits after each of them. */
type Advance = (tokens: number[]) => Promise<Float32Array[]>

export interface Decoder {
  feeder: TokenFeeder
  tokenizer: Tokenizer
  applied: Classes['applied']
  signal: AbortSignal
}

const NOTES = {
  'token-by-token': "ran token by token through its cache, as it does for users. decoding: 'one-pass' is faster",
  'one-pass':
    'ran each text in one pass, with an empty cache. Users get it token by token, which can differ when it is quantized',
}

/** A language model scores forced text. One that takes a cache also generates. */
export function decoderAbilities(decoder: Decoder, options: OnnxOptions): Abilities {
  const { feeder, tokenizer, signal } = decoder
  const presents = presentsOf(feeder.graph)
  const decoding = decodingOf(feeder, options, presents !== undefined)
  const begin = (): Advance => (decoding === 'one-pass' ? afresh(decoder) : throughCache(decoder, presents!))

  async function* scoreTokens(tokens: number[]): AsyncGenerator<Float32Array> {
    refuseIfLong(tokens.length, feeder.contextSize)
    const advance = begin()
    const size = decoding === 'one-pass' ? tokens.length : 1
    for (let at = 0; at < tokens.length; at += size) {
      signal.throwIfAborted()
      yield* await advance(tokens.slice(at, at + size))
    }
  }

  let stops: Promise<unknown[]> | undefined
  let encode: ReturnType<typeof promptEncoder> | undefined
  async function generate({ prompt, answerPrefix = '', maxTokens }: GenerateRequest): Promise<GenerateReply> {
    checkValue('generate: prompt', prompt, is.text)
    checkValue('generate: maxTokens', maxTokens, is.positiveCount)
    const ends = await (stops ??= stopTokens(decoder, options))
    const fed = (await (encode ??= promptEncoder(decoder, options)))(prompt, answerPrefix)
    refuseIfLong(fed.length + maxTokens, feeder.contextSize)

    const [advance, start] = [begin(), performance.now()]
    const [tokens, tokenTimesMs]: [number[], number[]] = [[], []]
    while (tokens.length < maxTokens) {
      signal.throwIfAborted()
      const logits = (await advance(tokens.length === 0 ? fed : tokens.slice(-1))).at(-1)!
      if (logits.some(Number.isNaN))
        throw new Error(`the logits hold NaN after ${plural(fed.length + tokens.length, 'token')}`)
      const token = argmax(logits)
      if (ends.includes(token)) break
      tokens.push(token)
      tokenTimesMs.push(performance.now() - start)
    }
    // Decoded after the prompt's end, since some tokenizers drop the space that a text starts with.
    const [lead, whole] = [tokenizer.detokenize(fed), tokenizer.detokenize([...fed, ...tokens])]
    const text = whole.startsWith(lead) ? whole.slice(lead.length) : tokenizer.detokenize(tokens)
    return { text, promptTokens: fed.length, tokens, tokenTimesMs }
  }

  // An encoder's tokenizer may drop case and accents, so only a language model spells tokens back.
  const scoring: Abilities = { detokenize: (tokens) => tokenizer.detokenize(tokens), scoreTokens }
  return feeder.graph.inputs.some(isPast)
    ? { ...scoring, generate, abilityNotes: { scoreTokens: NOTES[decoding] } }
    : scoring
}

/** A graph exported for the steps after the prompt alone, which takes one token a call. */
export const takesOneToken = ({ graph, ids }: Pick<TokenFeeder, 'graph' | 'ids'>): boolean =>
  fixedSize(ids, 1) === 1 && presentsOf(graph) !== undefined

function decodingOf(feeder: TokenFeeder, { decoding }: OnnxOptions, givesCache: boolean): keyof typeof NOTES {
  const padded = feeder.padTo !== undefined || (fixedSize(feeder.ids, 1) ?? 1) > 1
  const obstacle = !givesCache
    ? 'the graph does not take past_key_values and give them back as present'
    : padded && 'its inputs are padded to one length'
  if (decoding === 'token-by-token' && obstacle)
    throw new GateInputError(`onnx: decoding cannot be 'token-by-token', since ${obstacle}`)
  if (decoding === 'one-pass' && takesOneToken(feeder))
    throw new GateInputError("onnx: decoding cannot be 'one-pass', since the graph takes one token a call")
  return decoding ?? (obstacle ? 'one-pass' : 'token-by-token')
}

// The log of a probability is its logit, but for a shift that no softmax sees.
const asLogits = (row: ArrayLike<number>, applied: Classes['applied']): Float32Array =>
  applied === 'softmax' ? Float32Array.from(row, Math.log) : new Float32Array(row)

function afresh({ feeder, applied }: Decoder): Advance {
  let ids: number[] = []
  return async (tokens) => {
    ids = ids.concat(tokens)
    const [output] = await runTokens(feeder, [{ ids }])
    return tokenRows(output!, ids.length)
      .slice(-tokens.length)
      .map((row) => asLogits(row, applied))
  }
}

function throughCache({ feeder, applied }: Decoder, presents: Map<string, string>): Advance {
  const size = fixedSize(feeder.ids, 0) ?? 1
  let past: Past = { tensors: {}, length: 0 }
  return async (tokens) => {
    const rows: Float32Array[] = []
    for (const ids of takesOneToken(feeder) ? tokens.map((token) => [token]) : [tokens]) {
      const batch = Array.from({ length: size }, () => ({ ids }))
      const outputs = await feeder.graph.run(feedsFor(feeder, batch, past), [feeder.output, ...presents.values()])
      const tensors = Object.fromEntries(Array.from(presents, ([input, output]) => [input, outputs[output]!]))
      past = { tensors, length: past.length + ids.length }
      for (const row of tokenRows(batchRows(outputs[feeder.output]!, size)[0]!, ids.length))
        rows.push(asLogits(row, applied))
    }
    return rows
  }
}

async function stopTokens(decoder: Decoder, options: OnnxOptions): Promise<unknown[]> {
  return [...(await statedEnds(decoder, options)), decoder.tokenizer.special('eos_token')?.id]
}

/** One user message in the tokenizer's chat template, or else the prompt as it is. */
async function promptEncoder(
  decoder: Decoder,
  options: OnnxOptions,
): Promise<(prompt: string, answerPrefix: string) => number[]> {
  const [{ tokenizer }, render] = [decoder, await templateOf(decoder, options)]
  if (!render) return (prompt, answerPrefix) => tokenizer.encode([prompt + answerPrefix]).ids
  return (content, answerPrefix) =>
    tokenizer.tokenize(render({ messages: [{ role: 'user', content }], enable_thinking: false }) + answerPrefix)
}
