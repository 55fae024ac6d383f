// Forced text on servers that score all of a prompt in one request: vLLM and SGLang.
import { randomUUID } from 'node:crypto'
import { isRecord, messageOf } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import type { Abilities, TopTokensRequest } from '../backend.ts'
import { BadRequest, type Client } from './client.ts'
import { refuseFiltered, refuseGreedy } from './flattened.ts'
import { refuseLongText, refuseUnread } from './forcing.ts'
import type { Offer } from './offer.ts'
import type { OpenAiCompatibleOptions } from './options.ts'

type ScoredToken = [token: number, logprob: number]

/** One position: its likeliest tokens in order, and any others that the server gave. */
interface ScoredPosition {
  top: ScoredToken[]
  others: ScoredToken[]
}

/** Gives the position before each token of `prompt` that follows `from`. */
type Score = (prompt: number[], from: number, count: number, also: number[][] | undefined) => Promise<ScoredPosition[]>

/** SGLang scores named tokens at every position, so their number times that of the positions is bounded. */
const MOST_NAMED = 1_000_000

/** `topTokens`, if the server scores a short text when it is opened. Otherwise the notes say why it is missing. */
export async function scoringAbilities(
  client: Client,
  offer: Offer,
  options: OpenAiCompatibleOptions,
): Promise<Abilities> {
  const score = (offer.dialect === 'sglang' ? sglangScore : vllmScore)(client, options)

  async function* topTokens({ tokens, from, count, also }: TopTokensRequest): AsyncGenerator<TopRow> {
    refuseLongText(offer, tokens.length, 2)
    // A prompt's last row is not scored, so one more token follows the text.
    const positions = await score([...tokens, tokens.at(-1)!], from, count, also)
    const logprobs = positions.map(({ top }) => top.map(([, logprob]) => logprob))
    refuseGreedy(client, logprobs)
    refuseFiltered(client, logprobs)
    for (const [at, position] of positions.entries()) yield rowOf(position, also?.[at])
  }

  try {
    await score([1, 2, 3], 0, 1, undefined)
    return { topTokens }
  } catch (error) {
    return { abilityNotes: { topTokens: messageOf(error), scoreTokens: messageOf(error) } }
  }
}

/** A row holds all of `also`, or none of those outside its top: its least token bounds every one that it lacks. */
function rowOf({ top, others }: ScoredPosition, also: number[] = []): TopRow {
  const [row, known] = [new Map(top), new Map([...others, ...top])]
  if (also.every((token) => known.has(token))) for (const token of also) row.set(token, known.get(token)!)
  return { tokens: [...row.keys()], logits: [...row.values()], logSum: 0 }
}

/** JSON has no NaN: a server writes `null`. */
const toEntry = (token: unknown, logprob: unknown): ScoredToken => [
  Number(token),
  typeof logprob === 'number' ? logprob : NaN,
]

interface VllmCompletion {
  choices?: { prompt_logprobs?: (Record<string, { logprob?: unknown } | null> | null)[] | null }[]
  usage?: { prompt_tokens?: number }
}

function vllmScore(client: Client, { model, extraBody, topLogprobs = Infinity }: OpenAiCompatibleOptions): Score {
  /** Only a refusal shows its --max-logprobs. */
  let most = topLogprobs

  const score: Score = async (prompt, from, wanted, also) => {
    // It cannot name tokens, so a longer top stands in for `also`.
    const count = Math.min(also ? 2 * wanted : wanted, most)
    let reply: VllmCompletion
    try {
      reply = await client.json('v1/completions', {
        model,
        ...extraBody,
        prompt,
        max_tokens: 1,
        temperature: 0,
        prompt_logprobs: count,
        // Some releases score no token that came from the cache.
        cache_salt: randomUUID(),
      })
    } catch (error) {
      const allowed =
        error instanceof BadRequest ? Number(/greater than max allowed: (\d+)/.exec(error.message)?.[1]) : 0
      if (!(allowed > 0 && allowed < count)) throw error
      most = allowed
      return score(prompt, from, wanted, also)
    }
    const rows = reply.choices?.[0]?.prompt_logprobs
    if (!Array.isArray(rows)) throw client.error('ignores prompt_logprobs, so it cannot score given tokens')
    refuseUnread(client, prompt, reply.usage?.prompt_tokens)
    return prompt.slice(from + 1).map((token, at) => {
      const row = rows[from + 1 + at]
      // Each row holds the prompt's own token, beside the likeliest ones if it is not among them.
      if (rows.length !== prompt.length || !isRecord(row) || !(token in row))
        throw client.error('gave prompt_logprobs that are not those of the tokens that it was given')
      const entries = Object.entries(row).map(([id, one]) => toEntry(id, one?.logprob))
      // In a shorter row, nothing tells the prompt's own token from the likeliest ones.
      if (entries.length < count)
        throw client.error(`listed fewer than the ${formatCount(count)} prompt_logprobs that it took`)
      entries.sort(([, a], [, b]) => Number(Number.isNaN(b)) - Number(Number.isNaN(a)) || b - a)
      return { top: entries.slice(0, count), others: entries.slice(count) }
    })
  }
  return score
}

type Triple = [logprob: unknown, token: unknown, text?: unknown]

interface SglangGeneration {
  meta_info?: {
    prompt_tokens?: number
    input_token_logprobs?: Triple[]
    input_top_logprobs?: (Triple[] | null)[]
    input_token_ids_logprobs?: (Triple[] | null)[]
  }
}

function sglangScore(client: Client, { model, extraBody, topLogprobs = Infinity }: OpenAiCompatibleOptions): Score {
  // Its own endpoint takes no model, and would score without the adapter that "model:adapter" names.
  const [, adapter] = model.split(':')
  const entriesOf = (row: Triple[] | null | undefined): ScoredToken[] =>
    Array.isArray(row) ? row.map(([logprob, token]) => toEntry(token, logprob)) : []

  return async (prompt, from, count, also) => {
    const named = [...new Set(also?.flat())]
    const names = named.length > 0 && named.length * (prompt.length - from) <= MOST_NAMED
    const { meta_info: info }: SglangGeneration = await client.json('generate', {
      input_ids: prompt,
      sampling_params: { max_new_tokens: 0, temperature: 0 },
      return_logprob: true,
      logprob_start_len: from,
      top_logprobs_num: Math.min(also && !names ? 2 * count : count, topLogprobs),
      token_ids_logprob: names ? named : undefined,
      lora_path: adapter ?? extraBody?.lora_path,
      cache_salt: randomUUID(),
    })
    const { input_top_logprobs: tops, input_token_logprobs: own, input_token_ids_logprobs: others } = info ?? {}
    if (!Array.isArray(tops) || !Array.isArray(own) || tops.length === 0)
      throw client.error('ignores return_logprob or top_logprobs_num, so it cannot score given tokens')
    refuseUnread(client, prompt, info!.prompt_tokens)
    // The lists start at `from`, whose own entry is empty. It reports the vocabulary's last token as 0.
    return prompt.slice(from + 1).map((token, at) => {
      const top = entriesOf(tops[at + 1])
      if (tops.length !== prompt.length - from || top.length === 0 || ![token, 0].includes(own[at + 1]?.[1] as number))
        throw client.error('gave input_top_logprobs that are not those of the tokens that it was given')
      return { top, others: entriesOf(others?.[at + 1]) }
    })
  }
}
