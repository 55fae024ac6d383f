// A server lists probabilities from before its sampler, and its users get the token from after it.
import { given } from '../../base/options.ts'
import { formatNumber } from '../../base/text.ts'
import type { OutputSettings } from '../backend.ts'
import { activeAmong } from '../generation-config.ts'
import type { Client } from './client.ts'
import type { Offer } from './offer.ts'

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
/** These count only above temperature 0. */
const FILTERS = {
  temperature: null,
  top_k: 0,
  top_p: 1,
  min_p: 0,
  typical_p: 1,
  top_n_sigma: -1,
  dynatemp_range: 0,
  adaptive_target: -1,
  mirostat: 0,
}
/** Closer than this, in nats, the rounding of a listed figure may decide. */
const TIE = 0.01

/** How a request with no sampling of its own is answered. Only llama-server and Ollama show this. */
export async function statedSampling(offer: Offer, extraBody: object = {}): Promise<OutputSettings | undefined> {
  const defaults = offer.ollama ? await offer.ollama.parameters() : offer.settings
  if (!defaults || (!offer.ollama && typeof defaults.temperature !== 'number')) return undefined
  const settings: Record<string, unknown> = { ...defaults, ...given(extraBody) }
  const named = { ...PENALTIES, ...(Number(settings.temperature) <= 0 ? { temperature: null } : FILTERS) }
  if (offer.ollama) {
    // It lists only what the Modelfile sets, and its own defaults are not neutral.
    const set = Object.entries(settings).filter(([name]) => Object.hasOwn(named, name))
    return { sampling: Object.fromEntries(set), source: 'Ollama' }
  }
  // It keeps them as 32-bit floats.
  const sampling = Object.fromEntries(
    Object.entries(activeAmong(settings, named)).map(([name, value]) => [name, Number(Number(value).toPrecision(6))]),
  )
  // A new release may add a sampler that does nothing by default.
  const samplers = [settings.samplers].flat().filter((name) => Object.hasOwn(sampling, String(name)))
  return { sampling: { ...sampling, ...(sampling.temperature! > 0 && { samplers }) }, source: 'llama-server' }
}

/** A note on llama-server's penalties, where any is on. */
export function samplerNote(defaults: object, extraBody: object = {}): string | undefined {
  const active = Object.entries(activeAmong({ ...defaults, ...extraBody }, PENALTIES)).flatMap(([name, value]) =>
    typeof value === 'number' ? `${name} ${formatNumber(value)}` : [],
  )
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
