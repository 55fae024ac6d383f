import { checkTensorLimits, compareTensors, TENSOR_RULES } from '../../compare/closeness/compare-tensors.ts'
import type { TensorOutputs } from '../../compare/closeness/operand.ts'
import { compareChoice } from '../../compare/distribution/choice.ts'
import { compareProbability } from '../../compare/distribution/probability.ts'
import { type Reading, READING_RULES } from '../../compare/distribution/reading.ts'
import type { Distributions } from '../../compare/distribution/shapes.ts'
import { GateInputError, isRecord } from '../../compare/errors.ts'
import { compareGenerationOutputs, GENERATION_RULES } from '../../compare/generation/compare-generation-outputs.ts'
import { casesOf, type Generations } from '../../compare/generation/generation.ts'
import { IMAGE_RULES } from '../../compare/image/limits.ts'
import { hasProbabilityLimit, LIMIT_RULES, type Limits, withDefaultLimits } from '../../compare/limits.ts'
import type { Rule } from '../../compare/options.ts'
import type { Verdict } from '../../compare/verdict.ts'
import { readPixels } from '../../formats/image/read-pixels.ts'
import { compareAndDraw } from '../../gates/image/compare-images.ts'
import type { BaselineOptions } from './options.ts'

export interface Comparison {
  verdict: Verdict
  drawDiff?: (() => Buffer) | undefined
}

export interface Kind {
  rules: Record<string, Rule>
  /** Throws on limits that are each valid, and together check nothing. */
  checkLimits?(limits: object): void
  compare(candidate: unknown, baseline: unknown, limits: object): Comparison | Promise<Comparison>
  /** What the file keeps of a candidate that is known to be whole. Default: all of it. */
  keep?(candidate: unknown): unknown
}

export const KINDS: Record<BaselineOptions['kind'], Kind> = {
  distribution: {
    rules: { ...LIMIT_RULES, ...READING_RULES },
    checkLimits(given: Limits) {
      if (given.maxFlipRate !== false || hasProbabilityLimit(withDefaultLimits(given))) return
      throw new GateInputError('toMatchModelBaseline: every limit is lifted, so nothing would be checked')
    },
    compare: (candidate, baseline, limits) => ({ verdict: compareBoth(candidate, baseline as Distributions, limits) }),
  },
  tensor: {
    rules: TENSOR_RULES,
    checkLimits: (limits) => checkTensorLimits('toMatchModelBaseline', limits),
    compare: (candidate, baseline, limits) => ({
      verdict: compareTensors(candidate as TensorOutputs, baseline as TensorOutputs, limits),
    }),
  },
  generation: {
    rules: GENERATION_RULES,
    compare: (candidate, baseline, limits) => ({
      verdict: compareGenerationOutputs(candidate as Generations, baseline as Generations, limits),
    }),
    keep: withoutTimings,
  },
  image: {
    rules: IMAGE_RULES,
    compare: compareAndDraw,
    keep: (candidate) => readPixels('the candidate', candidate),
  },
}

function compareBoth(candidate: unknown, baseline: Distributions, options: Limits & Reading): Verdict {
  const { maxFlipRate, tieMargin, maxError, maxP99Error, maxMeanKl, ...reading } = options
  const verdicts: Verdict[] = []
  if (hasProbabilityLimit(withDefaultLimits(options))) {
    verdicts.push(compareProbability(candidate, baseline, { maxError, maxP99Error, maxMeanKl, ...reading }))
  }
  if (maxFlipRate !== false) verdicts.push(compareChoice(candidate, baseline, { maxFlipRate, tieMargin, ...reading }))

  const lead = verdicts.find(({ compared }) => !compared) ?? verdicts.find(({ pass }) => !pass) ?? verdicts[0]!
  const other = verdicts.find((verdict) => verdict !== lead)
  if (!other || !lead.compared) return lead
  const [headline, ...details] = lead.message.split('\n')
  const [otherHeadline, ...otherDetails] = other.message.split('\n')
  return { ...lead, message: [`${headline}; ${otherHeadline}`, ...details, ...otherDetails.slice(-1)].join('\n') }
}

// A reply's other fields, such as its timings, would change the file on every update.
function withoutTimings(candidate: unknown): unknown {
  const keep = (one: unknown): unknown =>
    isRecord(one) ? { text: one.text, tokens: one.tokens, logprobs: one.logprobs } : one
  const cases = casesOf(candidate)!
  if (cases.has(undefined)) return keep(candidate)
  if (Array.isArray(candidate)) return candidate.map(keep)
  const kept = [...cases].map(([id, one]) => [id!, keep(one)] as const)
  return candidate instanceof Map ? new Map(kept) : Object.fromEntries(kept)
}
