import { is } from '../../base/options.ts'
import type { Limit, Measure } from '../kind.ts'
import { rateOf, splitRate, type TextMeasure } from './splits.ts'

export interface ReplyLimits {
  /** The share of the replies with tool calls or JSON in which those are equal by value. Default 1. */
  minMatchRate?: number | false
  /** For free text that no model scores: how often two replies part, for each word up to there. Default 0. */
  maxSplitRate?: number | false
}

export interface ReplyMeasure extends Measure {
  /** Only where a side has tool calls or JSON: `true`, or how the candidate's differ. */
  values?: true | string
  /** Only for free text that was not scored. */
  text?: TextMeasure
  /** Where the two texts part. */
  excerpts?: { candidate: string; reference: string }
}

export const minMatchRate: Limit<ReplyMeasure> = {
  bound: 'min',
  default: 1,
  range: is.fraction,
  loosest: 0,
  whereMeasured: true,
  help: 'The share of replies with tool calls or JSON that must be equal by value (default 1)',
  of: (cases) => cases.filter(({ values }) => values === true).length / cases.filter(({ values }) => values).length,
}

export const maxSplitRate: Limit<ReplyMeasure> = {
  bound: 'max',
  default: 0,
  range: is.fraction,
  loosest: 1,
  whereMeasured: true,
  help: 'For replies that no model scores: how often they may part, for each word (default 0)',
  of: (cases) => splitRate(cases.flatMap(({ text }) => text ?? [])),
  each: { unit: 'reply', of: ({ text }) => text && rateOf([text.across]) },
}
