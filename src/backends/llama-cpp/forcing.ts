// Teacher forcing: the logits after each given token, whole or only their top.
import type { ControlledEvaluateIndexOutput, ControlledEvaluateInputItem, Token } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import type { TopTokensRequest } from '../backend.ts'
import type { Engine } from './engine.ts'
import { sameTokens } from './text.ts'

type WantedLogits = NonNullable<Extract<ControlledEvaluateInputItem, unknown[]>[1]['generateNext']>
type Output = ControlledEvaluateIndexOutput['next']

/** With `also`, this many times `count` are listed. */
const WIDER = 2

export const vocabularySize = ({ model }: Engine): number => model.fileInfo.metadata.tokenizer.ggml.tokens.length

// An id outside the vocabulary can end the process.
export function checkTokens(engine: Engine, tokens: number[]): Token[] {
  const size = vocabularySize(engine)
  const at = tokens.findIndex((token) => !Number.isInteger(token) || token < 0 || token >= size)
  if (at < 0) return tokens as Token[]
  throw new GateInputError(`llamaCpp: token ${at} is ${describeValue(tokens[at])}, but ids run from 0 to ${size - 1}`)
}

export function scoreTokens(engine: Engine, tokens: number[]): AsyncGenerator<Float32Array> {
  return force(engine, tokens, 0, { logits: true }, ({ logits }) => {
    const row = new Float32Array(vocabularySize(engine)).fill(NaN)
    logits?.forEach((logit, token) => (row[token] = logit))
    return row
  })
}

/**
 * The runtime searches a list of named tokens once for each of the vocabulary's, so a longer top stands in for `also`.
 * The selected token is the lowest id among equals.
 */
export function topTokens(engine: Engine, { tokens, from, count, also }: TopTokensRequest): AsyncGenerator<TopRow> {
  const vocabulary = vocabularySize(engine)
  const filter = { tokens: [], includeTop: Math.min(vocabulary, also ? WIDER * count : count), includeSelected: true }
  return force(engine, tokens, from, { logits: { filter }, totalLogitWeight: true }, (output) => {
    const { logits: listed = new Map<Token, number>(), totalLogitWeight = NaN } = output
    const logits = Float32Array.from(listed.values())
    // The weight is relative to the top logit.
    const logSum = logits.reduce((top, logit) => Math.max(top, logit), -Infinity) + Math.log(totalLogitWeight)
    return { tokens: Uint32Array.from(listed.keys()), logits, logSum, vocabulary }
  })
}

/** The rows after the tokens from `from` on, a batch at a time. */
async function* force<Row>(
  engine: Engine,
  given: number[],
  from: number,
  generateNext: WantedLogits,
  toRow: (output: Output) => Row,
): AsyncGenerator<Row> {
  const tokens = checkTokens(engine, given)
  engine.refuseOverflow(tokens.length, 'the text')
  let done = 0
  for (const batch of engine.batches(tokens)) {
    yield* await engine.inTurn(async () => {
      const sequence = (await engine.sequences('fresh', 1, tokens.length))[0]!
      // Another call may have used the sequence since the last batch.
      const before = tokens.slice(0, done)
      if (!sameTokens(sequence.contextTokens, before)) await engine.prefill(await engine.fresh(tokens.length), before)

      const rows: Row[] = []
      const first = Math.max(0, from - done)
      const input = batch.map((token, at): ControlledEvaluateInputItem =>
        at < first ? token : [token, { generateNext }],
      )
      await sequence.controlledEvaluate(input, {
        onTokenResult(at, { next }) {
          rows[at - first] = toRow(next)
          // The runtime keeps each result to the end of the batch, and this map is ten times the size of the row.
          delete next.logits
        },
      })
      return rows
    })
    done += batch.length
  }
}
