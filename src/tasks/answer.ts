// How the ability `answer` gives a distribution. The shared-document gate and the contract both read it here.
import type { Question } from '../backends/answers.ts'
import { optionsOf } from '../backends/questions.ts'
import { isRecord } from '../base/errors.ts'
import { sum } from '../base/statistics.ts'
import { describeValue, listNames } from '../base/text.ts'
import { findRowFlaw, type RowReading } from '../kinds/distribution/check-row.ts'
import { inOrderOf, readRow } from '../kinds/distribution/shapes.ts'
import { type Flaw, isFlaw } from '../kinds/flaw.ts'

export interface AnswerRow {
  labels: readonly string[]
  values: number[]
}

const WHOLE: RowReading = { independent: false, needs: 'choice' }
/** How far a rounded `noul` or `score` may be from what its probabilities give. */
const SLACK = 0.01

/** An answer's probabilities by option. */
export function readAnswer(question: Question, answer: unknown): AnswerRow | Flaw {
  if (!isRecord(answer))
    return { flaw: answer === undefined ? 'is missing' : `is ${describeValue(answer)}, not an answer` }
  if (answer.type !== question.type)
    return { flaw: `has the type ${describeValue(answer.type)}, not "${question.type}"` }
  const row = readRow(question.type === 'noul' ? answer : answer.probabilities) ?? { flaw: 'has no probabilities' }
  if (isFlaw(row)) return row

  const keys = keysOf(question)
  const { labels = keys } = row
  // A score's levels may go by any names, which its legend then explains.
  if (!inOrderOf(keys, question.type === 'score' ? { values: row.values } : row)) {
    return {
      flaw: `has ${row.labels ? listNames(labels) : `${row.values.length} values`} for the options ${listNames(keys)}`,
    }
  }
  const found = findRowFlaw(row, WHOLE)
  if (found) return { flaw: found.flaw }
  if (question.type === 'choice' && !keys.includes(answer.choice as string)) {
    return { flaw: `chooses ${describeValue(answer.choice)}, which is not an option` }
  }
  if (question.type === 'score') {
    if (!Number.isFinite(answer.score)) return { flaw: `has the score ${describeValue(answer.score)}` }
    if (typeof answer.legend !== 'object' || answer.legend === null) return { flaw: 'has no legend' }
  }
  return { labels, values: Array.from(row.values) as number[] }
}

export const keysOf = (question: Question): string[] => optionsOf(question).map(({ key }) => key)

/** Users read `noul`, `score` and `choice`, so each must be what the answer's own probabilities give. */
export function findContradiction(question: Question, answer: object): Flaw | undefined {
  const { probabilities, choice, score, noul, value } = answer as Record<string, unknown>
  const keys = keysOf(question)
  const row = readRow(probabilities)
  // A noul may come without probabilities, and levels under other names have no known order.
  const values = row && !isFlaw(row) && inOrderOf(keys, row)
  if (!values) return undefined
  const found = findRowFlaw({ labels: keys, values }, WHOLE)
  if (found) return { flaw: found.flaw }

  if (question.type === 'choice') {
    if (values[keys.indexOf(choice as string)] === Math.max(...values)) return undefined
    return { flaw: `has the choice ${describeValue(choice)}, which is not its most probable key` }
  }
  const [stated, expected] =
    question.type === 'noul' ? [noul ?? value, values[0]!] : [score, sum(values.map((chance, level) => chance * level))]
  if (typeof stated === 'number' && Math.abs(stated - expected) <= SLACK) return undefined
  return { flaw: `has ${question.type} ${describeValue(stated)}, but its probabilities give ${expected}` }
}
