import { isDeepStrictEqual } from 'node:util'
import type { Answer, Question } from '../../backends/answers.ts'
import { GateInputError } from '../../base/errors.ts'
import { formatNumber, printable } from '../../base/text.ts'
import { measurePair } from '../../kinds/compare.ts'
import { kind } from '../../kinds/distribution/index.ts'
import type { CaseMeasure } from '../../kinds/distribution/measure.ts'
import { type Flaw, isFlaw } from '../../kinds/flaw.ts'
import type { Compared } from '../../kinds/kind.ts'
import { type AnswerRow, findContradiction, readAnswer } from '../../tasks/answer.ts'
import type { Exchange } from './scenario-run.ts'

export type AnswerMeasure = Compared<CaseMeasure> & { id: string; type: Question['type'] }

export function answerIn({ questions, answers }: Exchange, name: string): AnswerRow | Flaw {
  return readAnswer(questions[name]!, Object.hasOwn(answers, name) ? answers[name] : undefined)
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
  const measureOne = (id: string): Compared<CaseMeasure> => {
    const original = originals.get(id) ?? id
    const [ours, theirs] = [answerIn(candidate, id), answerIn(reference, original)]
    const blameReference = ({ flaw }: Flaw): Flaw => {
      if (reference.mode === 'shared') return { flaw: `${flaw} in the earlier shared reply` }
      throw new GateInputError(`the reference is broken: the sequential answer to "${printable(original)}" ${flaw}`)
    }
    if (isFlaw(ours)) return ours
    if (isFlaw(theirs)) return blameReference(theirs)

    const [question, answer, expected] = [
      candidate.questions[id]!,
      candidate.answers[id]!,
      reference.answers[original]!,
    ]
    const measure = measurePair(kind, id, ours, theirs, {})[0]!
    if (isFlaw(measure)) return measure
    const flaw = unexplained(expected, answer, ours, measure)
    const contradicted = findContradiction(question, expected)
    return flaw
      ? { flaw }
      : (findContradiction(question, answer) ?? (contradicted ? blameReference(contradicted) : measure))
  }
  const unasked = Object.keys(candidate.answers).filter((id) => !Object.hasOwn(candidate.questions, id))
  return [
    ...Object.entries(candidate.questions).map(([id, { type }]) => ({ ...measureOne(id), id, type })),
    ...unasked.map((id) => ({ id, flaw: 'was not asked', type: 'noul' as const })),
  ]
}
