import { checkValue, is } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { withBehind } from '../../kinds/distribution/behind.ts'
import type { AnswerReply, AnswerRequest, Question } from '../answers.ts'
import type { ClassifyInput } from '../backend.ts'
import { optionsOf, readQuestions, toAnswer } from '../questions.ts'
import { classifyPrompt, type Prompt, questionPrompt } from './prompts.ts'

/** The probability of each reply to one prompt. `mass` is the share of the whole vocabulary's that they held. */
export interface Weighed {
  weights: number[]
  mass?: number | undefined
}

/** One question, worded. Its options are in the order of the prompt's replies. */
export interface Asked extends Prompt {
  options: { key: string }[]
}

export type Weighing = Omit<AnswerReply, 'answers'> & { replies: Weighed[] }

/** `classify` for a language model on any runtime: `weigh` gives the probabilities of a prompt's replies. */
export function classifyByReply(
  weigh: (asked: Asked, input: ClassifyInput) => Promise<Weighed>,
): (input: ClassifyInput) => Promise<Record<string, number>> {
  return async (input) => {
    const { weights, mass } = await weigh({ ...classifyPrompt(input), options: input.options }, input)
    const total = sum(weights)
    const row = Object.fromEntries(input.options.map(({ key }, at) => [key, weights[at]! / total]))
    return withBehind(row, { optionMass: mass ?? total })
  }
}

/** `answer`, likewise. The prompts share their prefix, which `weigh` evaluates once in shared mode. */
export function answerByReplies(
  weigh: (asked: Asked[], request: AnswerRequest) => Promise<Weighing>,
): (request: AnswerRequest) => Promise<AnswerReply> {
  return async (request) => {
    const questions = questionsOf(request)
    const asked = questions.map(([, one]) => ({ ...questionPrompt(request.state, one), options: optionsOf(one) }))
    const { replies, ...counts } = await weigh(asked, request)
    const answers = questions.map(([name, one], at) => [name, toAnswer(one, replies[at]!.weights, replies[at]!.mass)])
    return { answers: Object.fromEntries(answers), ...counts }
  }
}

/** Checks a request, and gives its questions by name. */
export function questionsOf({ mode, questions }: AnswerRequest): [name: string, Question][] {
  checkValue('answer: mode', mode, is.oneOf('shared', 'sequential'))
  return Object.entries(readQuestions('answer', questions))
}
