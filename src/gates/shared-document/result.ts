import type { Answer, Question } from '../../backends/answers.ts'
import { isRecord } from '../../base/errors.ts'
import { listNames } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { percent } from '../../base/view.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import { isMeasure } from '../../kinds/judge.ts'
import type { ResultWith } from '../engine/result.ts'
import { type LimitsByType, RELEASE_LIMIT, type WarmLimits } from './limits.ts'
import { answerIn, measureAnswers } from './measure-answers.ts'
import type { BothWays, Exchange, ReplyFigures, ScenarioRun } from './scenario-run.ts'
import { countFlaw, documentPrefills } from './token-checks.ts'

export interface QuestionFigures {
  name: string
  type: Question['type']
  /** The sequential probabilities by option, and the shared ones. `null` for a broken answer. */
  reference: Record<string, number> | null
  candidate: Record<string, number> | null
  probability_delta: number | null
  /** The share of the whole vocabulary's probability that the options held, where the backend tells. */
  option_mass: number | null
}

/** What one scenario measured. A figure that could not be worked out is `null`. */
export interface ScenarioFigures {
  name: string
  /** The shared reply. */
  answers: Record<string, Answer>
  usage: { input_tokens: number }
  sequential_answers: Record<string, Answer>
  questions: QuestionFigures[]
  document_tokens: number
  /** The tokens evaluated in shared mode, and in sequential mode. */
  input_tokens: number
  sequential_input_tokens: number
  document_prefills: number | null
  branch_batches: number | null
  shared_ms: number | null
  sequential_ms: number | null
  max_probability_delta: number | null
  /** The same, over the score questions only. */
  score_probability_delta: number | null
  /** Whether the same choices were made and every probability is within 0.03, whatever the limits are. */
  strict_0_03_gate_passed: boolean
}

export interface SharedDocumentFigures {
  limits: LimitsByType
  /** The scenarios that were answered both ways. */
  scenarios: ScenarioFigures[]
  skipped: { name: string; reason: string }[]
  reply_limits: Required<WarmLimits>
  /** Each reply that was decoded from a warm cache. `check` is the kind of check that asked for it. */
  replies: ({ scenario: string; check: string } & ReplyFigures)[]
}

export type SharedDocumentResult = ResultWith<SharedDocumentFigures>

/** Below this share, the answers that were compared are not the model's likeliest replies. */
export const LOW_OPTION_MASS = 0.25

export function lowMassNotes({ name, questions }: ScenarioFigures): string[] {
  const low = questions
    .filter(({ option_mass: mass }) => mass !== null && mass < LOW_OPTION_MASS)
    .map((one) => one.name)
  const held = `held under ${percent(LOW_OPTION_MASS)} of the model's probability, and the rest was not compared`
  return low.length > 0 ? [`in the scenario "${name}", the options of ${listNames(low)} ${held}`] : []
}

export function repliesOf({ scenario, replies }: ScenarioRun): SharedDocumentFigures['replies'] {
  return [...replies].flatMap(([check, some]) => some.map((one) => ({ scenario: scenario.name, check, ...one })))
}

export function optionMass({ answers }: Exchange, name: string): number | null {
  const answer: unknown = answers[name]
  return isRecord(answer) && Number.isFinite(answer.option_mass) ? (answer.option_mass as number) : null
}

function probabilitiesOf(exchange: Exchange, name: string): Record<string, number> | null {
  const row = answerIn(exchange, name)
  return isFlaw(row) ? null : Object.fromEntries(row.labels.map((label, at) => [label, row.values[at]!]))
}

export function scenarioFigures(name: string, bothWays: BothWays): ScenarioFigures {
  const { shared, sequential } = bothWays
  const names = Object.keys(shared.questions)
  const measures = names.every((one) => probabilitiesOf(sequential, one)) ? measureAnswers(sequential, shared) : []
  const questions = names.map((one, at): QuestionFigures => {
    const measure = measures[at]
    return {
      name: one,
      type: shared.questions[one]!.type,
      reference: probabilitiesOf(sequential, one),
      candidate: probabilitiesOf(shared, one),
      probability_delta: measure && isMeasure(measure) ? measure.error : null,
      option_mass: optionMass(shared, one),
    }
  })
  const largest = (some: QuestionFigures[]): number | null => {
    const deltas = some.map((one) => one.probability_delta)
    return deltas.length === 0 || deltas.includes(null) ? null : Math.max(...(deltas as number[]))
  }
  const isStrict = (one: (typeof measures)[number]): boolean =>
    isMeasure(one) &&
    atMost(one.error, RELEASE_LIMIT, one.rounding) &&
    (one.type === 'score' || one.splits.length === 0)

  return {
    name,
    answers: shared.answers,
    usage: { input_tokens: shared.evaluatedTokens },
    sequential_answers: sequential.answers,
    questions,
    document_tokens: shared.documentTokens,
    input_tokens: shared.evaluatedTokens,
    sequential_input_tokens: sequential.evaluatedTokens,
    document_prefills: names.length < 2 || countFlaw(bothWays) ? null : documentPrefills(bothWays),
    branch_batches: shared.branchBatches ?? null,
    shared_ms: shared.ms,
    sequential_ms: sequential.ms,
    max_probability_delta: largest(questions),
    score_probability_delta: largest(questions.filter(({ type }) => type === 'score')),
    strict_0_03_gate_passed: measures.length > 0 && measures.every(isStrict),
  }
}
