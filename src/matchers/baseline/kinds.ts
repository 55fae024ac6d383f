import { GateInputError, isRecord } from '../../base/errors.ts'
import type { Rule } from '../../base/options.ts'
import type { Verdict } from '../../base/verdict.ts'
import { compareAndDraw } from '../../formats/image/compare-images.ts'
import { readPixels } from '../../formats/image/read-pixels.ts'
import { compareChoice } from '../../kinds/distribution/choice.ts'
import { hasProbabilityLimit, LIMIT_RULES, type Limits, withDefaultLimits } from '../../kinds/distribution/limits.ts'
import { compareProbability } from '../../kinds/distribution/probability.ts'
import { type Reading, READING_RULES } from '../../kinds/distribution/reading.ts'
import type { Distributions } from '../../kinds/distribution/shapes.ts'
import { compareGenerationOutputs, GENERATION_RULES } from '../../kinds/generation/compare-generation-outputs.ts'
import { casesOf, type Generations } from '../../kinds/generation/generation.ts'
import { IMAGE_RULES } from '../../kinds/image/limits.ts'
import { checkTensorLimits, compareTensors, TENSOR_RULES } from '../../kinds/tensor/compare-tensors.ts'
import type { TensorOutputs } from '../../kinds/tensor/operand.ts'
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
