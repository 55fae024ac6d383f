import type { Abilities } from '../../backends/backend.ts'
import type { Outcome } from '../engine/gate.ts'
import type { ContractSamples } from './samples.ts'

export type AbilityName = Exclude<keyof Abilities, 'close' | 'replayed' | 'unverified'>

export interface Trial {
  /** A rung may use those in its `needs`. */
  abilities: Required<Abilities>
  samples: Required<ContractSamples>
  independent: boolean
  maxError: number
  maxRepeatError: number
}

/** One step of the ladder. */
export interface Rung {
  name: string
  needs: AbilityName[]
  /** The rungs that must pass before this one means anything. */
  restsOn?: Rung[]
  /** Passing it proves nothing about the model's outputs. */
  preparatory?: boolean
  /** What to do when it fails. */
  next: string
  /** Returns what was checked, or throws what is wrong. */
  check(trial: Trial): Promise<string | Outcome>
}

/** How each ability is written, for the message that asks for it. */
export const SIGNATURES: Record<AbilityName, string> = {
  classify: 'classify({ state, options }), which returns a probability for each option, by key or in order',
  classifyBatch: 'classifyBatch(inputs), which returns what classify would for each input',
  prepare: 'prepare(input), which tokenises or decodes ahead of classify',
  run: 'run(feeds), which returns tensors by name',
  embed: 'embed(texts), which returns { data, dims: [texts.length, width] }',
  tokenize: 'tokenize(text), which returns token ids with no special token added',
  detokenize: 'detokenize(tokens), which returns their text',
  scoreTokens: 'scoreTokens(tokens), which yields a Float32Array of logits after each token',
  generate: 'generate({ prompt, answerPrefix, maxTokens }), which decodes greedily and returns { text }',
  answer: 'answer({ state, questions, mode }), which returns { answers, documentTokens, evaluatedTokens }',
  splitPrompt: 'splitPrompt(state, question), which returns the token ids { prefix, suffix, whole }',
  contextSize: 'contextSize, the most tokens that fit',
  vision: 'vision: true, once classify and answer look at images',
  device: 'device: { kind, name }, as measured after loading',
}

export const ABILITY_NAMES = Object.keys(SIGNATURES) as AbilityName[]

export function demand(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Error(fault)
}
