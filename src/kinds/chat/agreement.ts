// The check that the replies agree.
import { labelOf } from '../../base/figures.ts'
import { RESAMPLING_SEED, resampledInterval, sum } from '../../base/statistics.ts'
import { countOf, formatCount, formatNumber, plural } from '../../base/text.ts'
import { explain, type ExplainedVerdict } from '../explain.ts'
import type { Criterion, Description, Judged } from '../kind.ts'
import { ownRate, rateOf, sayStrays, splitRate } from '../reply/splits.ts'
import type { ChatMethod } from './answered.ts'
import { AGREEMENT_LIMITS, type ChatLimits, withScoredDefaults } from './limits.ts'
import { type ChatMeasure, meanOf, type Total } from './measure.ts'

type Name = keyof typeof AGREEMENT_LIMITS

export interface ChatVerdict extends ExplainedVerdict<Exclude<keyof ChatLimits, 'endMargin'>> {
  method: ChatMethod
  /** The positions that the candidate was forced along, and the tokens of its own that were scored. */
  positions: number
  tokens: number
  /** For each figure on tokens: its 95% interval, from drawing whole conversations. One conversation gives none. */
  intervals: Partial<Record<Name, [low: number, high: number]>>
  resampling_seed: number
}

/** Under this many tokens, one near-tie moves a figure by as much as a preset allows. */
const FEW_TOKENS = 300

export const agreement: Criterion<ChatMeasure, ChatLimits> = {
  matcher: 'toAgreeOnReply',
  check: 'agrees on the replies',
  limits: AGREEMENT_LIMITS,
  resolve: withScoredDefaults,
  describe,
}

const regretIn = ({ regret, ownRegret }: ChatMeasure): number => Math.max(regret?.total ?? 0, ownRegret?.total ?? 0)
const shown = (total: Total | undefined): string => (total?.tokens ? formatNumber(meanOf([total])) : '–')

function describe(judged: Judged<ChatMeasure, ChatLimits>): Description {
  const { measures: cases, limits } = judged
  const { method } = cases[0]!
  const names = (Object.keys(AGREEMENT_LIMITS) as Name[]).filter((name) => judged.measured[name] !== undefined)
  const count = (name: 'kl' | 'regret'): number => sum(cases.map((one) => one[name]?.tokens ?? 0))
  const [positions, tokens] = [count('kl'), count('regret')]
  const texts = cases.flatMap(({ text }) => text ?? [])
  const own = ownRate(texts)

  const figureOf = (name: Name, drawn: ChatMeasure[]): number =>
    name === 'maxSplitRate'
      ? splitRate(
          drawn.flatMap(({ text }) => text ?? []),
          own,
        )
      : AGREEMENT_LIMITS[name].of(drawn, limits)
  const intervals = (cases.length > 1 ? names.filter((name) => name !== 'maxRegret') : []).map(
    (name) => [name, resampledInterval(cases, (drawn) => figureOf(name, drawn))] as const,
  )
  const spans = intervals.map(([name, ends]) => `${labelOf(name)} ${ends.map((end) => formatNumber(end)).join(' to ')}`)
  const counts = [
    positions > 0 && plural(positions, 'forced position'),
    tokens > 0 && plural(tokens, 'scored token'),
    `${formatCount(cases.filter(({ excerpts }) => !excerpts).length)} with the same text`,
  ]
  const unlimited = names.filter((name) => limits[name] === false)

  const found = explain(
    { ...judged, measured: Object.fromEntries(names.map((name) => [name, judged.measured[name]])) },
    {
      kind: 'chat',
      limits: {
        maxMeanKl: { blame: ({ kl }) => kl?.total ?? 0 },
        maxFlipRate: { blame: ({ flips }) => flips?.total ?? 0 },
        maxMeanRegret: { blame: regretIn },
        maxRegret: { blame: ({ worstRegret = 0 }) => worstRegret },
        maxSplitRate: { blame: ({ text }) => (text ? rateOf([text.across]) : 0) },
      },
      summary: `${plural(cases.length, 'conversation')} by the method ${method}: ${counts.filter(Boolean).join(', ')}`,
      columns: ({ kl, regret, worstRegret, excerpts }) => ({
        ...(positions > 0 && { KL: shown(kl) }),
        ...(tokens > 0 && {
          regret: shown(regret),
          largest: worstRegret === undefined ? '–' : formatNumber(worstRegret),
        }),
        reference: excerpts?.reference ?? 'the same text',
        candidate: excerpts?.candidate ?? '',
      }),
      shown: 5,
      details: [
        spans.length > 0 && `95% intervals, by conversation: ${spans.join('; ')}`,
        sayStrays(texts),
        own > 0 && `The split rate is what exceeds the reference's own, of up to ${formatNumber(own)}.`,
        method === 'forced' &&
          judged.breaches.size > 0 &&
          [...judged.breaches.keys()].every((name) => name.endsWith('Regret')) &&
          "The logits are within their limits, so look at the candidate's sampler (penalties, a logit bias, a temperature), and at what handles its text.",
      ],
      notes: [
        texts.some(({ across }) => across.splits > 0) &&
          `in ${countOf(texts.filter(({ across }) => across.splits > 0).length, cases.length, 'reply')}, no model scored the text, so what follows its first difference was not compared`,
        own > 0 && `the reference does not repeat itself, so a split rate of up to ${formatNumber(own)} was excused`,
        Math.max(positions, tokens) > 0 &&
          Math.max(positions, tokens) < FEW_TOKENS &&
          `with only ${positions > tokens ? plural(positions, 'forced position') : plural(tokens, 'scored token')}, the figures are rough. The presets were set on 1,000`,
        unlimited.length > 0 && `no limit was set on the ${unlimited.map(labelOf).join(' or the ')}`,
      ],
      figures: {
        method,
        positions,
        tokens,
        intervals: Object.fromEntries(intervals),
        resampling_seed: RESAMPLING_SEED,
      },
    },
  )
  return names.length > unlimited.length
    ? found
    : { ...found, idle: true, message: 'no reply has free text under a limit' }
}
