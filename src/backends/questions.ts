import { GateInputError, isRecord } from '../base/errors.ts'
import { checkOptions, checkValue, is, rule } from '../base/options.ts'
import { sum } from '../base/statistics.ts'
import { printable } from '../base/text.ts'
import { argmax } from '../kinds/distribution/measure-row.ts'
import type { Answer, Level, Question } from './answers.ts'

/** A question as a user may write it: `instruction` is taken for `instructions`. */
export type WrittenQuestion = Question | WithInstruction<Question>
type WithInstruction<Q> = Q extends Question ? Omit<Q, 'instructions'> & { instruction: string } : never

/** Builds the questions of a shared-document request. */
export const question = {
  /** Yes or no. The answer's `noul` is P(yes). */
  noul: (text: string): Question => readQuestion('question.noul', { type: 'noul', instructions: text }),
  /** One of several options. The model sees each one's description, or its key where that is `null`. */
  choice: (text: string, options: Readonly<Record<string, string | null>>): Question =>
    readQuestion('question.choice', { type: 'choice', instructions: text, criteria: options }),
  /** Ordered levels, lowest first. The answer's `score` is the expected zero-based level. */
  score: (text: string, levels: readonly Level[]): Question =>
    readQuestion('question.score', { type: 'score', instructions: text, criteria: levels }),
}

const hasText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== ''
const isLevel = (value: unknown): boolean =>
  hasText(value) ||
  (Array.isArray(value) && value.length > 0 && value.every(hasText)) ||
  (isRecord(value) && hasText(value.description))

const isWording = rule('a string that is not blank', hasText)
const CRITERIA = {
  noul: rule('left out of a noul question', (value) => value == null),
  choice: rule(
    'an object of two or more options, each a description or null',
    (value) =>
      isRecord(value) &&
      Object.keys(value).length >= 2 &&
      Object.values(value).every((one) => one === null || typeof one === 'string'),
  ),
  score: rule(
    'an array of two or more levels, each a string, a list of strings or { description }',
    (value) => Array.isArray(value) && value.length >= 2 && Array.from(value).every(isLevel),
  ),
}

function readQuestion(place: string, written: unknown): Question {
  checkValue(place, written, is.object)
  const fields = written as { type: Question['type']; instructions?: string; instruction?: string; criteria?: unknown }
  const rules = { type: is.oneOf(...Object.keys(CRITERIA)), instructions: isWording, instruction: isWording }
  checkOptions(place, fields, { ...rules, criteria: is.anything }, ['type'])
  const { type, instruction, instructions = instruction, criteria } = fields
  if (instruction !== undefined && instruction !== instructions) {
    throw new GateInputError(`${place} has both instruction and instructions. Keep one.`)
  }
  checkValue(`${place}: instructions`, instructions, isWording)
  checkValue(`${place}: criteria`, criteria, CRITERIA[type])
  return (type === 'noul' ? { type, instructions } : { type, instructions, criteria }) as Question
}

/** Checks a request's questions, and gives them in the one form that backends read. */
export function readQuestions(place: string, written: unknown): Record<string, Question> {
  const isFilled = rule(
    'an object of one or more named questions',
    (one) => isRecord(one) && Object.keys(one).length > 0,
  )
  checkValue(`${place}: questions`, written, isFilled)
  return Object.fromEntries(
    Object.entries(written as object).map(([name, one]) => [
      name,
      readQuestion(`${place}: question "${printable(name)}"`, one),
    ]),
  )
}

/** A question's options in order: the key in `probabilities`, and the text that the model sees. */
export function optionsOf(asked: Question): { key: string; label: string }[] {
  if (asked.type === 'choice') {
    return Object.entries(asked.criteria).map(([key, text]) => ({ key, label: text?.trim() || key.trim() }))
  }
  if (asked.type === 'score') return asked.criteria.map((level, at) => ({ key: String(at), label: levelText(level) }))
  return [
    { key: 'yes', label: 'Yes' },
    { key: 'no', label: 'No' },
  ]
}

function levelText(level: Level): string {
  if (typeof level === 'string') return level
  return 'description' in level ? level.description : level.join('; ')
}

/**
 * The answer for `weights`, which are in the order of `optionsOf` and need not sum to 1. `optionMass` is the share of
 * the whole vocabulary's probability that the options held, where the runtime tells.
 */
export function toAnswer(asked: Question, weights: readonly number[], optionMass?: number): Answer {
  const options = optionsOf(asked)
  const total = sum(weights)
  const values = weights.map((weight) => weight / total)
  const common = {
    probabilities: Object.fromEntries(options.map(({ key }, at) => [key, values[at]!])),
    ...(optionMass !== undefined && { option_mass: optionMass }),
  }
  if (asked.type === 'noul') return { type: 'noul', noul: values[0]!, ...common }
  if (asked.type === 'score') {
    const legend = Object.fromEntries(options.map(({ key, label }) => [key, label]))
    return { type: 'score', score: sum(values.map((value, level) => value * level)), legend, ...common }
  }
  const top = argmax(values)
  return { type: 'choice', choice: options[top]!.key, confidence: values[top]!, ...common }
}
