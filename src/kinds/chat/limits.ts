import { is } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import type { Limit } from '../kind.ts'
import { maxSplitRate, type ReplyLimits } from '../reply/limits.ts'
import { type ChatMeasure, meanOf } from './measure.ts'

export interface ChatLimits extends ReplyLimits {
  /** With `forced`: the mean KL over the positions of the reference's replies. */
  maxMeanKl?: number | false
  /** With `forced`: the share of those positions at which the candidate's top token is another. */
  maxFlipRate?: number | false
  /** With `forced` and `audit`: the mean of the reference's best logit less its logit for the candidate's token. */
  maxMeanRegret?: number | false
  /** The same at the worst token, so that one wrong word does not vanish in the mean. */
  maxRegret?: number | false
  /** The share of the candidate's tool calls and JSON that must be valid by their schema. Default 1. */
  minValidRate?: number | false
  /** The share of the replies that may end in a wrong place. Default 0. */
  maxWrongEndRate?: number | false
  /** The reference is sure to end, or to go on, when it prefers that by more than this many logits. Default 1. */
  endMargin?: number
}

/** docs/benchmarks.md says what each was measured on. */
export const CHAT_PRESETS = {
  port: {
    maxMeanKl: 0.0005,
    maxFlipRate: 0.02,
    maxMeanRegret: 0.001,
    maxRegret: 0.25,
    maxSplitRate: 0.02,
    endMargin: 1,
  },
  '8-bit': {
    maxMeanKl: 0.008,
    maxFlipRate: 0.09,
    maxMeanRegret: 0.015,
    maxRegret: 1.5,
    maxSplitRate: 0.09,
    endMargin: 1.5,
  },
  '4-bit': { maxMeanKl: 0.1, maxFlipRate: 0.22, maxMeanRegret: 0.1, maxRegret: 3.5, maxSplitRate: 0.3, endMargin: 3 },
}

const SCORED = ['maxMeanKl', 'maxFlipRate', 'maxMeanRegret', 'maxRegret'] as const

const onTokens = { bound: 'max', default: false, range: is.nonNegative, whereMeasured: true } as const
const unit = 'conversation'
const OF_LOGITS = ['logits scaled by 1.25', "the candidate's rows one position late"]

export const AGREEMENT_LIMITS: Record<(typeof SCORED)[number] | 'maxSplitRate', Limit<ChatMeasure>> = {
  maxMeanKl: {
    ...onTokens,
    help: 'A limit on the mean KL divergence',
    catches: OF_LOGITS,
    of: (cases) => meanOf(cases.map(({ kl }) => kl)),
    each: { unit, of: ({ kl }) => meanOf([kl]) },
  },
  maxFlipRate: {
    ...onTokens,
    range: is.fraction,
    loosest: 1,
    help: 'The share of choices that may flip (default 0)',
    catches: OF_LOGITS.slice(1),
    noiseFloor: 0.001,
    of: (cases) => meanOf(cases.map(({ flips }) => flips)),
    each: { unit, of: ({ flips }) => meanOf([flips]) },
  },
  maxMeanRegret: {
    ...onTokens,
    help: "With --task chat: a limit on the reference's mean regret for the candidate's tokens",
    catches: ['the runner-up for every tenth token'],
    of(cases) {
      const own = meanOf(cases.map(({ ownRegret }) => ownRegret))
      return Math.max(meanOf(cases.map(({ regret }) => regret)), own || 0)
    },
    each: { unit, of: ({ regret }) => meanOf([regret]) },
  },
  maxRegret: {
    ...onTokens,
    help: 'With --task chat: a limit on the regret for any one token',
    catches: ['the runner-up for every tenth token'],
    of: (cases) => {
      const worst = cases.flatMap(({ worstRegret }) => worstRegret ?? [])
      return worst.length > 0 ? largest(worst, (regret) => regret) : NaN
    },
    each: { unit, of: ({ worstRegret }) => worstRegret },
  },
  maxSplitRate: { ...maxSplitRate, catches: ['the second half cut'] },
}

/**
 * With no limit on tokens, those of `port` apply. Forcing never meets the candidate's sampler, and a mean hides one wrong
 * word. So any limit on tokens brings both of those on regret: of the first preset that is as wide.
 */
export function withScoredDefaults(_: string, limits: ChatLimits): ChatLimits {
  const set = SCORED.filter((name) => typeof limits[name] === 'number')
  if (set.length === 0)
    return { ...Object.fromEntries(SCORED.map((name) => [name, CHAT_PRESETS.port[name]])), ...limits }
  const fitting = Object.values(CHAT_PRESETS).find((preset) =>
    set.every((name) => preset[name] >= (limits[name] as number)),
  )
  const { maxMeanRegret = false, maxRegret = false, endMargin = CHAT_PRESETS['4-bit'].endMargin } = fitting ?? {}
  return { maxMeanRegret, maxRegret, endMargin, ...limits }
}
