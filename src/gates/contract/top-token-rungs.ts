import type { Abilities, TopTokensRequest } from '../../backends/backend.ts'
import { topTokensOf } from '../../backends/top-tokens.ts'
import { formatNumber, plural, roundUp } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import { measureTops } from '../../kinds/top-tokens/measure.ts'
import { readTopRow, type TopRow } from '../../kinds/top-tokens/row.ts'
import { dependsOnInput, refusesTooLong, repeats, type Subject, wellFormed } from './common-rungs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { sampleTokens } from './token-rungs.ts'

const COUNT = 8

async function topRows(model: Abilities, tokens: number[], more: Partial<TopTokensRequest> = {}): Promise<TopRow[]> {
  const request = { tokens: [...tokens], from: 0, count: COUNT, ...more }
  const asked = `${plural(tokens.length, 'token')} from position ${request.from}`
  const rows: TopRow[] = []
  for await (const raw of topTokensOf(model, request)) {
    demand(rows.length < tokens.length, `${asked} give more rows than tokens`)
    const row = readTopRow(raw)
    if (isFlaw(row)) throw new Error(sayFlaw(`row ${rows.length}`, row))
    rows.push(row)
  }
  demand(rows.length === tokens.length - request.from, `${asked} give ${plural(rows.length, 'row')}`)
  return rows
}

/** Throws unless each of `rows` is near the row of `others` at its place. `how` completes "row 3 changes ...". */
function demandNear(rows: TopRow[], others: TopRow[], how: string, { maxError }: RungContext): string {
  const errors = rows.map((row, at) => measureTops(row, others[at]!).error)
  const worst = Math.max(...errors)
  demand(
    atMost(worst, maxError),
    `row ${errors.indexOf(worst)} changes ${how}: an error of ${roundUp(worst)}, over maxError (${maxError})`,
  )
  return `${plural(rows.length, 'row')} within ${maxError}: largest error ${formatNumber(worst)}`
}

const subject: Subject<number[]> = {
  ability: 'topTokens',
  inputs: sampleTokens,
  async call(tokens, { abilities }) {
    const rows = await topRows(abilities, tokens)
    const chances = rows.flatMap(({ logits, logSum }) => Array.from(logits, (logit) => Math.exp(logit - logSum)))
    return { values: Float64Array.from(chances), scale: 1, exact: rows.map((row) => row.tokens[0]).join(' ') }
  },
}
const formed = wellFormed(subject)

function rung(name: string, next: string, check: (samples: number[][], context: RungContext) => Promise<string>): Rung {
  return {
    name: `topTokens: ${name}`,
    needs: ['topTokens'],
    restsOn: [formed],
    next,
    check: async (context) => check(await sampleTokens(context), context),
  }
}

export const TOP_TOKEN_RUNGS: Rung[] = [
  formed,
  repeats(subject, formed),
  dependsOnInput(subject, formed),
  rung(
    'a row depends on neither later tokens nor from',
    'feed the model every token, and yield the rows after tokens[from] and on, each from the tokens up to it.',
    async ([tokens = [], others = []], context) => {
      const from = tokens.length >> 1
      const rows = await topRows(context.abilities, tokens)
      const otherEnding = await topRows(context.abilities, [...tokens.slice(0, from), ...others.slice(from)])
      demandNear(otherEnding.slice(0, from), rows, 'before another ending', context)
      return demandNear(await topRows(context.abilities, tokens, { from }), rows.slice(from), 'with from', context)
    },
  ),
  rung(
    'the probabilities do not depend on count',
    'list the likeliest tokens, and take logSum over the whole vocabulary, before any top-k or other sampling.',
    async ([tokens = []], context) => {
      const [few, many] = [
        await topRows(context.abilities, tokens, { count: 1 }),
        await topRows(context.abilities, tokens),
      ]
      return demandNear(few, many, `between a count of 1 and of ${COUNT}`, context)
    },
  ),
  {
    ...rung(
      'its rows are the tops of those of scoreTokens',
      "give the model's own logits, before any temperature, penalty or bias.",
      async ([tokens = []], context) => {
        const whole = await topRows({ scoreTokens: (given) => context.abilities.scoreTokens(given) }, tokens)
        return demandNear(await topRows(context.abilities, tokens), whole, 'from that of scoreTokens', context)
      },
    ),
    needs: ['topTokens', 'scoreTokens'],
  },
  refusesTooLong(formed, async (count, context) => {
    const [[token] = []] = await sampleTokens(context)
    const tokens = Array<number>(count).fill(token!)
    for await (const _ of context.abilities.topTokens({ tokens, from: count - 1, count: COUNT })) break
  }),
]
