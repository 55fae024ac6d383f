// A server lists probabilities from before its sampler, and its users get the token from after it.
import { formatNumber } from '../../base/text.ts'
import type { Client } from './client.ts'

export interface TopToken {
  token: string
  logprob: number
}

/** llama-server's settings that can change a greedy reply, each with the value at which it does nothing. */
const PENALTIES = {
  repeat_penalty: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  dry_multiplier: 0,
  xtc_probability: 0,
}
/** Closer than this, in nats, the rounding of a listed figure may decide. */
const TIE = 0.01

/** A note on llama-server's penalties, where any is on. */
export function samplerNote(defaults: object, extraBody: object = {}): string | undefined {
  const settings: Record<string, unknown> = { ...defaults, ...extraBody }
  const active = Object.entries(PENALTIES).flatMap(([name, neutral]) => {
    const value = settings[name]
    return typeof value === 'number' && value !== neutral ? `${name} ${formatNumber(value)}` : []
  })
  if (active.length === 0) return undefined
  return `the server samples with ${active.join(', ')}, which changes its replies and is not in the probabilities that were compared`
}

/** At temperature 0, the token that was chosen must be the likeliest that was listed. */
export function refuseOverruled(client: Client, chosen: Partial<TopToken>, top: TopToken[], isOllama: boolean): void {
  if (typeof chosen.token !== 'string' || top.some(({ logprob }) => typeof logprob !== 'number')) return
  const best = top.reduce((one, other) => (other.logprob > one.logprob ? other : one))
  if (top.some(({ token, logprob }) => token === chosen.token && logprob >= best.logprob - TIE)) return
  const [given, likeliest] = [chosen.token, best.token].map((token) => client.quote(String(token), 40))
  throw client.error(
    `replied "${given}" at temperature 0, where its likeliest token was "${likeliest}", so its probabilities are not what its users get. ` +
      (isOllama
        ? 'Ollama has a penalty by default: turn it off with PARAMETER repeat_penalty 1 in the Modelfile.'
        : 'Turn off its penalties and logit bias, on the server or with extraBody, as in { repeat_penalty: 1 }.'),
  )
}
