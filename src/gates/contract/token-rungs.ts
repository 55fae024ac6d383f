import { has } from '../../backends/abilities.ts'
import type { GenerateRequest } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue, formatCount, plural } from '../../base/text.ts'
import { probabilitiesOf } from '../../kinds/distribution/measure-row.ts'
import { notRun } from '../engine/result.ts'
import { dependsOnInput, refusesTooLong, repeats, type Subject, wellFormed } from './common-rungs.ts'
import { demandClose, exactly, readTokens, type Sampled, scaled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { PLAIN_TEXTS, UNICODE_TEXTS, words } from './samples.ts'

const tokensOf = async (text: string, { abilities }: RungContext): Promise<number[]> =>
  readTokens(`the result for ${describeValue(text)}`, await abilities.tokenize(text))

const tokenizes: Rung = {
  name: "tokenize: it gives the text's own tokens, all of them",
  needs: ['tokenize'],
  preparatory: true,
  next: 'turn off special tokens, padding and truncation, and return an array of numbers. Gates count with it.',
  async check(context) {
    for (const text of PLAIN_TEXTS) {
      const tokens = await tokensOf(text, context)
      demand(tokens.length > 0, `${describeValue(text)} gives no tokens`)
      demand(
        String(tokens) === String(await tokensOf(text, context)),
        `${describeValue(text)} gives other tokens on a repeat`,
      )
    }
    const added = await tokensOf('', context)
    demand(added.length === 0, `the empty text gives ${plural(added.length, 'token')}`)
    const count = (context.abilities.contextSize ?? 8192) + 1
    const { length } = await tokensOf(words(count), context)
    demand(length >= count, `${formatCount(count)} words give only ${plural(length, 'token')}`)
    return `${plural(PLAIN_TEXTS.length + 2, 'text')}, from empty to ${formatCount(count)} words`
  },
}

function roundTrips(kind: string, texts: string[], base: Rung, next: string): Rung {
  return {
    name: `detokenize: ${kind} round-trips`,
    needs: ['detokenize', 'tokenize'],
    restsOn: [base],
    preparatory: true,
    next: `${next} Leave detokenize out if the tokenizer loses text, as an uncased one does.`,
    async check(context) {
      for (const text of texts) {
        const back: unknown = await context.abilities.detokenize(await tokensOf(text, context))
        demand(
          back === text || back === text.normalize(),
          `${describeValue(text)} comes back as ${describeValue(back)}`,
        )
      }
      return `${plural(texts.length, 'text')} came back whole`
    },
  }
}
const plainText = roundTrips('plain text', PLAIN_TEXTS, tokenizes, 'turn off the clean-up of spaces.')
const unicode = roundTrips('Unicode', UNICODE_TEXTS, plainText, "join the tokens' bytes first, then decode UTF-8 once.")

async function logitRows(tokens: number[], { abilities }: RungContext): Promise<Float32Array[]> {
  const rows: Float32Array[] = []
  for await (const row of abilities.scoreTokens([...tokens]) as AsyncIterable<Float32Array>) {
    const place = `row ${rows.length}`
    demand(rows.length < tokens.length, `${plural(tokens.length, 'token')} give more rows than that`)
    demand(arrayKind(row) === 'Float32Array', `${place} is ${describeValue(row)}, not a Float32Array`)
    const width = rows[0]?.length ?? row.length
    demand(row.length === width, `${place} has ${plural(row.length, 'logit')}, and row 0 has ${width}`)
    demand(width > Math.max(...tokens), `${place} has ${plural(width, 'logit')}, too few for the token ids`)
    // A masked token's logit is -Infinity.
    const at = row.findIndex((logit) => !(logit < Infinity))
    demand(at < 0, `${place} has ${row[at]} at token ${at}`)
    demand(row.some(Number.isFinite), `${place} has only -Infinity`)
    rows.push(row.slice())
  }
  demand(rows.length === tokens.length, `${plural(tokens.length, 'token')} give ${plural(rows.length, 'row')}`)
  return rows
}

function softmax(logits: Float32Array): Sampled {
  return { values: Float64Array.from(probabilitiesOf(Array.from(logits))), scale: 1, exact: '' }
}

/** Two runs of one length. */
export async function sampleTokens(context: RungContext): Promise<number[][]> {
  const tokens = has(context.abilities, 'tokenize') ? await tokensOf(words(8), context) : [3, 4, 5, 6, 7, 8, 9, 10]
  return [tokens.slice(0, 8), tokens.slice(0, 8).reverse()]
}

const scoreTokens: Subject<number[]> = {
  ability: 'scoreTokens',
  inputs: sampleTokens,
  async call(tokens, context) {
    const rows = await logitRows(tokens, context)
    const all = new Float32Array(rows.length * rows[0]!.length)
    rows.forEach((row, at) => all.set(row, at * row.length))
    return scaled(all)
  },
}
export const scores = wellFormed(scoreTokens)

const scoreRungs: Rung[] = [
  scores,
  repeats(scoreTokens, scores),
  dependsOnInput(scoreTokens, scores),
  {
    name: 'scoreTokens: a row does not depend on later tokens',
    needs: ['scoreTokens'],
    restsOn: [scores],
    next: 'apply the causal mask, and yield row i after tokens 0 to i, with no token added in front.',
    async check(context) {
      const [tokens = [], others = []] = await scoreTokens.inputs(context)
      const half = tokens.length >> 1
      const first = await logitRows(tokens, context)
      const second = await logitRows([...tokens.slice(0, half), ...others.slice(half)], context)
      return demandClose(
        first.slice(0, half).map((row, at) => [`row ${at}`, softmax(row), softmax(second[at]!)]),
        ['before one ending', 'before another'],
        ['maxError', context.maxError],
      )
    },
  },
  refusesTooLong(scores, async (count, context) => {
    const [[token] = []] = await scoreTokens.inputs(context)
    // It must refuse before the first row, so a backend that does not is spared the rest.
    for await (const _ of context.abilities.scoreTokens(Array<number>(count).fill(token!))) break
  }),
]

const generate: Subject<GenerateRequest> = {
  ability: 'generate',
  inputs: ({ samples }) => samples.generate,
  async call(request, { abilities }) {
    const reply: unknown = await abilities.generate({ ...request })
    demand(isRecord(reply), `the result is ${describeValue(reply)}, not { text }`)
    const { text, promptTokens, tokens, tokenTimesMs: times } = reply
    demand(typeof text === 'string', `text is ${describeValue(text)}, not a string`)
    // A model may well repeat a short prompt, but not one of more words than it was given tokens.
    const isEcho = text.startsWith(request.prompt) && request.prompt.trim().split(/\s+/).length > request.maxTokens
    demand(!isEcho, 'text starts with the prompt, and should hold only what was generated')
    demand(
      promptTokens === undefined || (Number.isInteger(promptTokens) && (promptTokens as number) > 0),
      `promptTokens is ${describeValue(promptTokens)}, not a count`,
    )
    const ids = tokens === undefined ? undefined : readTokens('tokens', tokens)
    demand(
      times === undefined ||
        (Array.isArray(times) && times.every((ms, at) => Number.isFinite(ms) && ms >= (times[at - 1] ?? 0))),
      'tokenTimesMs must be milliseconds since the start of the request, so they never fall',
    )
    demand(!ids || !times || ids.length === times.length, `${ids?.length} tokens have ${times?.length} tokenTimesMs`)
    // With no count, words stand in: a token does not span two.
    const made = (ids ?? times ?? text.match(/\p{L}\S*/gu) ?? []).length
    demand(made <= request.maxTokens, `maxTokens is ${request.maxTokens}, and ${made} or more tokens came`)
    return exactly(text)
  },
}
const generates = wellFormed(generate)

const generateRungs: Rung[] = [
  generates,
  repeats(generate, generates),
  dependsOnInput(generate, generates),
  {
    name: 'generate: answerPrefix is fed to the model, and not returned',
    needs: ['generate'],
    restsOn: [generates],
    next: "append answerPrefix after the chat template's generation prompt, and return only what follows it.",
    async check({ abilities, samples }) {
      const { prompt } = samples.generate[0]!
      const answerPrefix = 'Kestrel 4417 says:'
      const plain = await abilities.generate({ prompt, maxTokens: 2 })
      const forced = await abilities.generate({ prompt, answerPrefix, maxTokens: 2 })
      demand(!forced.text.includes(answerPrefix), `text is ${describeValue(forced.text)}, which holds the prefix`)
      if (plain.promptTokens === undefined) return notRun('without promptTokens, nothing shows that it was fed')
      const added = (forced.promptTokens ?? NaN) - plain.promptTokens
      demand(added > 0, `promptTokens is ${plain.promptTokens} without it, and ${forced.promptTokens} with it`)
      return `it added ${plural(added, 'prompt token')}`
    },
  },
  refusesTooLong(generates, (tokens, { abilities }) => abilities.generate({ prompt: words(tokens), maxTokens: 1 })),
]

export const TOKEN_RUNGS: Rung[] = [tokenizes, plainText, unicode, ...scoreRungs, ...generateRungs]
