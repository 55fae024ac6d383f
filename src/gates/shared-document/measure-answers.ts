import { isDeepStrictEqual } from 'node:util'
import type { Answer, Question } from '../../backends/answers.ts'
import { optionsOf } from '../../backends/questions.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { describeValue, formatNumber, listNames, printable } from '../../base/text.ts'
import { findFault, type RowReading } from '../../kinds/distribution/check-row.ts'
import { type CaseMeasure, isMeasured, type Measure, measureCase } from '../../kinds/distribution/measure.ts'
import { readRow } from '../../kinds/distribution/shapes.ts'
import type { Exchange } from './trial.ts'

export type AnswerMeasure = Measure & { type: Question['type'] }

export interface AnswerRow {
  labels: readonly string[]
  values: number[]
}

const READING: RowReading = { independent: false, needs: 'choice' }

/** An answer's probabilities by option, or what is wrong with it, as in "is missing". */
export function readAnswer({ questions, answers }: Exchange, name: string): AnswerRow | string {
  const question = questions[name]!
  const answer: unknown = Object.hasOwn(answers, name) ? answers[name] : undefined
  if (!isRecord(answer)) return answer === undefined ? 'is missing' : `is ${describeValue(answer)}, not an answer`
  if (answer.type !== question.type) return `has the type ${describeValue(answer.type)}, not "${question.type}"`
  const row = readRow(question.type === 'noul' ? answer : answer.probabilities) ?? 'has no probabilities'
  if (typeof row === 'string') return row

  const keys = optionsOf(question).map(({ key }) => key)
  const { labels = keys } = row
  // A score's levels may go by any names, which its legend then explains.
  const named = question.type === 'score' || labels.every((label) => keys.includes(label))
  if (row.values.length !== keys.length || !named) {
    return `has ${row.labels ? listNames(labels) : `${row.values.length} values`} for the options ${listNames(keys)}`
  }
  const fault = findFault(row, READING)
  if (fault) return fault.text
  if (question.type === 'choice' && !keys.includes(answer.choice as string)) {
    return `chooses ${describeValue(answer.choice)}, which is not an option`
  }
  if (question.type === 'score') {
    if (!Number.isFinite(answer.score)) return `has the score ${describeValue(answer.score)}`
    if (typeof answer.legend !== 'object' || answer.legend === null) return 'has no legend'
  }
  return { labels, values: Array.from(row.values) as number[] }
}

/** Users read `choice`, `score` and `legend`, so these may differ only as far as the probabilities explain. */
function unexplained(reference: Answer, candidate: Answer, row: AnswerRow, measure: CaseMeasure): string | undefined {
  if (reference.type === 'choice' && candidate.type === 'choice' && reference.choice !== candidate.choice) {
    const chance = (key: string): number => row.values[row.labels.indexOf(key)]!
    const followsItsTop = chance(candidate.choice) === Math.max(...row.values)
    const tied = chance(candidate.choice) === chance(reference.choice)
    if (followsItsTop && (tied || measure.splits.length > 0)) return undefined
    return `chooses "${candidate.choice}" against the reference's "${reference.choice}", and its probabilities do not explain that`
  }
  if (reference.type !== 'score' || candidate.type !== 'score') return undefined
  if (!isDeepStrictEqual(reference.legend, candidate.legend)) {
    const [ours, theirs] = [candidate, reference].map(({ legend }) => printable(JSON.stringify(legend), 120))
    return `has the legend ${ours}, not ${theirs}`
  }
  // The score moves most when each level of the lower half gives the whole error to one of the upper half.
  const explained = measure.error * Math.floor(row.values.length ** 2 / 4) + 0.01
  if (Math.abs(reference.score - candidate.score) <= explained) return undefined
  const [ours, theirs] = [candidate, reference].map(({ score }) => formatNumber(score, 4))
  return `scores ${ours} against the reference's ${theirs}, and its probabilities do not explain that`
}

/** Measures each of the candidate's answers. `originals` gives a question's name in the reference, where that differs. */
export function measureAnswers(
  reference: Exchange,
  candidate: Exchange,
  originals: ReadonlyMap<string, string> = new Map(),
): AnswerMeasure[] {
  const measureOne = (id: string): Measure => {
    const original = originals.get(id) ?? id
    const ours = readAnswer(candidate, id)
    if (typeof ours === 'string') return { id, fault: ours }
    const theirs = readAnswer(reference, original)
    if (typeof theirs === 'string') {
      if (reference.mode === 'shared') return { id, fault: `${theirs} in the earlier shared reply` }
      throw new GateInputError(`the reference is broken: the sequential answer to "${printable(original)}" ${theirs}`)
    }
    const measure = measureCase(id, ours, theirs, READING)
    const fault =
      isMeasured(measure) && unexplained(reference.answers[original]!, candidate.answers[id]!, ours, measure)
    return fault ? { id, fault } : measure
  }
  const unasked = Object.keys(candidate.answers).filter((id) => !Object.hasOwn(candidate.questions, id))
  return [
    ...Object.entries(candidate.questions).map(([id, { type }]) => ({ ...measureOne(id), type })),
    ...unasked.map((id) => ({ id, fault: 'was not asked', type: 'noul' as const })),
  ]
}
