import { isTypedArray } from '../base/tensor.ts'
import { describeValue } from '../base/text.ts'
import { topOf, type TopRow } from '../kinds/top-tokens/row.ts'
import { has } from './abilities.ts'
import type { Abilities, TopTokensRequest } from './backend.ts'

/** The ability that does the work of `name`: a backend with only `scoreTokens` has `topTokens` through that. */
export function servedBy<Name extends string>(abilities: Abilities, name: Name): Name | 'scoreTokens' {
  return name === 'topTokens' && !has(abilities, 'topTokens') && abilities.scoreTokens ? 'scoreTokens' : name
}

/** The model's own `topTokens`, or else the tops of its whole rows. */
export async function* topTokensOf(model: Abilities, request: TopTokensRequest): AsyncGenerator<TopRow> {
  if (has(model, 'topTokens')) return yield* model.topTokens!(request)
  const { tokens, from, count, also } = request
  let at = -from
  for await (const row of model.scoreTokens!(tokens)) {
    if (!isTypedArray(row) && !Array.isArray(row))
      throw new Error(`scoreTokens gave ${describeValue(row)}, not a row of logits`)
    if (at >= 0) yield topOf(row, count, also?.[at])
    at++
  }
}
