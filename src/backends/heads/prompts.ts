import { DoesNotFitError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import type { Question } from '../answers.ts'
import type { ClassifyInput } from '../backend.ts'
import { optionsOf } from '../questions.ts'
import { stateText } from '../state.ts'

/** One user message, `prefix + suffix`, whose reply's first token is the answer. */
export interface Prompt {
  /** The document. It is the same for every question, so it is what a cache can share. */
  prefix: string
  suffix: string
  /** What the model writes for each option, in order: a letter, or `Yes` and `No`. */
  replies: string[]
}

export const OPTIONS_HEADING = '\n\nOptions:\n'
export const CLASSIFY_QUESTION = 'Which option fits the text best?'
export const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'

// The split is after the colon because tokenizers join line breaks with their neighbours, each in its own way.
export function documentPrefix(state: unknown): string {
  return `${stateText(state)}\n\nQuestion:`
}

export function questionPrompt(state: unknown, question: Question): Prompt {
  if (question.type !== 'noul') return letteredPrompt(state, question.instructions, optionsOf(question))
  const suffix = ` ${question.instructions}${OPTIONS_HEADING}Yes\nNo\n\nReply with Yes or No only.`
  return { prefix: documentPrefix(state), suffix, replies: ['Yes', 'No'] }
}

export function classifyPrompt({ state, options }: ClassifyInput): Prompt {
  checkValue('classify: options', options, is.listOf(is.object))
  return letteredPrompt(state, CLASSIFY_QUESTION, options)
}

function letteredPrompt(state: unknown, instructions: string, options: readonly { label: string }[]): Prompt {
  if (options.length > LETTERS.length) {
    throw new DoesNotFitError(`${options.length} options are more than the ${LETTERS.length} letters that name them`)
  }
  const list = options.map(({ label }, at) => `${LETTERS[at]}. ${label}`).join('\n')
  return {
    prefix: documentPrefix(state),
    suffix: ` ${instructions}${OPTIONS_HEADING}${list}\n\nReply with the letter only.`,
    replies: LETTERS.slice(0, options.length).split(''),
  }
}
