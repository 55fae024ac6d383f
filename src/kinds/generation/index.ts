import { isRecord } from '../../base/errors.ts'
import { is, rule } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { roundDown } from '../../base/text.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { compare } from '../compare.ts'
import { inFirst, swappedRows } from '../faults.ts'
import type { Criterion, Fault, Kind } from '../kind.ts'
import { spreadView } from '../spread.ts'
import { outOfPipeline } from '../reply/pipeline.ts'
import { fieldsOf } from './fields.ts'
import { type Generations, generationsIn, type ReadBatch, readBatch, type ReadGeneration } from './generation.ts'
import type { GenerationLimits, GenerationVerdict } from './limits.ts'
import { drifted, type GenerationMeasure, matchRate, measureBatch } from './measure.ts'
import { describeGenerationCases } from './message.ts'
import { keptCalls } from './tool-calls.ts'

const sameGeneration: Criterion<GenerationMeasure, Required<GenerationLimits>> = {
  matcher: 'toAgreeOnGeneration',
  check: 'agrees on generation',
  limits: {
    minMatchRate: {
      bound: 'min',
      default: 1,
      required: true,
      range: rule('a number above 0 and at most 1', (value) => value !== 0 && is.fraction(value) === undefined),
      help: 'The share of generations that must agree (default 1)',
      of: (cases, { tieMargin }) => matchRate(cases, tieMargin),
      round: (rate) => roundDown(rate, 3),
    },
    maxError: {
      bound: 'max',
      default: 0.02,
      range: is.fraction,
      loosest: 1,
      help: "The largest change in a token's probability (default 0.02)",
      of: (cases) => (cases.some(({ drift }) => drift) ? largest(cases, ({ drift }) => drift?.error ?? 0) : NaN),
      each: { unit: 'generation', of: ({ drift }) => drift?.error },
      // The default applies where there are log-probabilities. One that was given makes their absence a flaw.
      passes: (cases, limit) => drifted(cases, limit).length === 0,
    },
  },
  settings: { tieMargin: { default: 0.02, range: is.fraction, loosest: 1, lifts: 'minMatchRate' } },
  describe: describeGenerationCases,
}

/** Generated text or tokens. A batch is one output, whose parts are its generations. */
export const kind: Kind<ReadBatch, GenerationMeasure, GenerationLimits> = {
  criteria: [sameGeneration],
  read: readBatch,
  measure: (candidate, reference, { maxError }) => measureBatch(candidate, reference, typeof maxError === 'number'),
  faults: () => ({
    'an empty reply': inFirst(cutTo(0)),
    'swapped rows': swappedRows(),
    'the last character and token lost': cutTo(-1),
  }),
  view: (verdict) => ['matchRate' in verdict && spreadView(verdict)],
  nonFinite: ['margin'],
  // A reply's other fields, such as its timings, would change the file on every update.
  keep(raw) {
    const keep = (output: unknown): unknown => {
      const one = outOfPipeline(output)
      if (!isRecord(one)) return one
      const { tool_calls: calls, ...fields } = fieldsOf(one)
      return calls === undefined ? fields : { ...fields, tool_calls: keptCalls(calls) }
    }
    const cases = generationsIn(raw)!
    if (cases.has(undefined)) return keep(raw)
    if (Array.isArray(raw)) return raw.map(keep)
    const kept = [...cases].map(([id, one]) => [id!, keep(one)] as const)
    return raw instanceof Map ? new Map(kept) : Object.fromEntries(kept)
  },
}

export const comparisons = { toAgreeOnGeneration: compareGenerationOutputs }

/** The comparison behind `toAgreeOnGeneration`. */
export function compareGenerationOutputs(
  candidate: Generations,
  reference: Generations,
  given: GenerationLimits = {},
): GenerationVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, given)
}

function cutTo(end: number): Fault<ReadBatch> {
  const cut = ({ text, tokens, logprobs }: ReadGeneration): ReadGeneration => ({
    text: text?.slice(0, end),
    tokens: tokens?.slice(0, end),
    logprobs: logprobs?.slice(0, end),
  })
  return (batch) => new Map(Array.from(batch, ([id, one]) => [id, cut(one)]))
}
