import { DoesNotFitError } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import type { Abilities } from '../backend.ts'
import type { Client } from './client.ts'
import type { Offer } from './offer.ts'
import type { OpenAiCompatibleOptions } from './options.ts'

/** The members of llama-server's reply that are read here. */
interface ForcedCompletion {
  tokens_evaluated?: number
  completion_probabilities?: { top_logprobs?: { id: number; logprob: number | null }[] }[]
}

const CANNOT_SCORE =
  "The server cannot score given tokens, as llama-server, vLLM and SGLang can, so only task: 'chat' and cases can hold it"

export function refuseLongText({ contextSize = Infinity }: Offer, length: number, spare: number): void {
  if (length + spare <= contextSize) return
  const sizes = `${formatCount(length + spare)} tokens, and the context holds ${formatCount(contextSize)}`
  throw new DoesNotFitError(`the text, with ${spare} for the reply, needs ${sizes}`)
}

export function refuseUnread(client: Client, prompt: number[], read: unknown): void {
  if (read !== prompt.length)
    throw client.error(`was given ${formatCount(prompt.length)} tokens, and does not report that it read them all`)
}

/** `topTokens` through llama-server's own `/completion`, which takes token ids. Each position is one request. */
export function forcingAbilities(client: Client, offer: Offer, options: OpenAiCompatibleOptions): Abilities {
  const { whole } = offer
  if (!whole) return { abilityNotes: { topTokens: CANNOT_SCORE, scoreTokens: CANNOT_SCORE } }
  const { model, topLogprobs = Infinity, extraBody } = options

  async function topAfter(prompt: number[], count: number, reuse: boolean): Promise<TopRow> {
    const reply: ForcedCompletion = await client.json('completion', {
      model,
      ...extraBody,
      prompt,
      n_predict: 1,
      n_probs: Math.min(count, topLogprobs),
      post_sampling_probs: false,
      cache_prompt: reuse,
      temperature: 0,
      // The server lists nothing beside a token that is part of a character, so it must write another. The probabilities
      // are those before the bias. A grammar would do too, but is matched against every token of the vocabulary.
      logit_bias: [['a', 1000]],
      grammar: '',
    })
    refuseUnread(client, prompt, reply.tokens_evaluated)
    const top = reply.completion_probabilities?.[0]?.top_logprobs
    if (!Array.isArray(top)) throw client.error('gave no top_logprobs from /completion, so tokens cannot be scored')
    // JSON has no NaN: a server writes `null`.
    const logits = top.map(({ logprob }) => logprob ?? NaN)
    return { tokens: top.map(({ id }) => id), logits, logSum: 0, vocabulary: whole!.vocabulary }
  }

  return {
    async *topTokens({ tokens, from, count, also }) {
      refuseLongText(offer, tokens.length, 1)
      // It cannot name tokens, so a longer top stands in for `also`. No text starts from what another left in the cache.
      for (let at = from; at < tokens.length; at++)
        yield await topAfter(tokens.slice(0, at + 1), also ? 2 * count : count, at > from)
    },
  }
}
