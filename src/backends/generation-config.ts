// What generation_config.json does to a reply, and not to the logits.
import { isDeepStrictEqual } from 'node:util'
import { is } from '../base/options.ts'
import type { OutputSettings } from './backend.ts'

type GenerationSettings = Record<string, unknown>

export const GENERATION_CONFIG = 'generation_config.json'

// Each setting stands with the value at which it does nothing. These count only with do_sample.
const FILTERS = { top_p: 1, min_p: 0, top_h: null, typical_p: 1, epsilon_cutoff: 0, eta_cutoff: 0 }
const SEARCHES = { num_beams: 1, penalty_alpha: 0, dola_layers: null, force_words_ids: [], max_time: null }
/** These change which token is the likeliest, or where a reply ends. */
const ADJUSTMENTS = {
  repetition_penalty: 1,
  encoder_repetition_penalty: 1,
  no_repeat_ngram_size: 0,
  encoder_no_repeat_ngram_size: 0,
  exponential_decay_length_penalty: null,
  guidance_scale: 1,
  min_length: 0,
  min_new_tokens: 0,
  bad_words_ids: [],
  sequence_bias: [],
  suppress_tokens: [],
  begin_suppress_tokens: [],
  forced_bos_token_id: null,
  forced_eos_token_id: null,
  stop_strings: [],
  watermarking_config: null,
}

/** Those of `settings` that `neutral` names, and that have another value than it gives them. */
export function activeAmong(settings: GenerationSettings, neutral: GenerationSettings): GenerationSettings {
  const names = Object.keys(neutral).filter(
    (name) => (settings[name] ?? null) !== null && !isDeepStrictEqual(settings[name], neutral[name]),
  )
  return Object.fromEntries(names.map((name) => [name, settings[name]]))
}

export const adjustmentsIn = (config: GenerationSettings): GenerationSettings => activeAmong(config, ADJUSTMENTS)

/** How it draws a token at random, with the defaults of Transformers. It is empty for one that is greedy. */
export function drawingIn(config: GenerationSettings): GenerationSettings {
  const { do_sample, temperature, top_k = 50 } = config
  if (!do_sample || temperature === 0) return {}
  return { do_sample: true, temperature: temperature ?? 1, top_k: top_k ?? 0, ...activeAmong(config, FILTERS) }
}

export function samplingIn(config: GenerationSettings): GenerationSettings {
  return { ...drawingIn(config), ...activeAmong(config, SEARCHES), ...adjustmentsIn(config) }
}

export const maxNewTokensIn = ({ max_new_tokens: most }: GenerationSettings): number | null =>
  is.positiveCount(most) ? null : (most as number)

/** For a backend that runs the model, and not an app's own call of it. */
export function defaultsIn(config: GenerationSettings): OutputSettings {
  return { sampling: samplingIn(config), maxNewTokens: maxNewTokensIn(config), source: GENERATION_CONFIG }
}
