import { stateText } from '../../backends/state.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, checkValue, is, rule, type Rule } from '../../base/options.ts'
import { printable } from '../../base/text.ts'

/** A question that the model answers in its own words. A plain string is one too. */
export interface TextQuestion {
  type: 'text'
  instructions: string
}

export const isWording: Rule = rule('a string that is not blank', (one) => typeof one === 'string' && one.trim() !== '')

/** The wording of each free-form question, and the other questions as they were written. */
export function takeFreeForm(place: string, questions: object): { texts: Record<string, string>; others: object } {
  const isFree = ([, one]: [string, unknown]): boolean =>
    typeof one === 'string' || (isRecord(one) && one.type === 'text')
  const entries = Object.entries(questions)
  const texts = entries
    .filter(isFree)
    .map(([name, one]) => [name, read(`${place}: question "${printable(name)}"`, one)])
  return {
    texts: Object.fromEntries(texts) as Record<string, string>,
    others: Object.fromEntries(entries.filter((entry) => !isFree(entry))),
  }
}

function read(place: string, written: string | (Partial<TextQuestion> & { instruction?: string })): string {
  if (typeof written === 'string') {
    checkValue(place, written, isWording)
    return written
  }
  checkOptions(place, written, { type: is.text, instructions: isWording, instruction: isWording })
  const { instruction, instructions = instruction } = written
  if (instruction !== undefined && instruction !== instructions)
    throw new GateInputError(`${place} has both instruction and instructions. Keep one.`)
  checkValue(`${place}: instructions`, instructions, isWording)
  return instructions!
}

const QUOTED = 24

/**
 * For a scenario with no free-form question. A reply to these must be read out of the cached document, and the model is
 * sure of most of its tokens. They end in the document's own words, as the probe model needs.
 */
export function continuations(state: unknown): Record<string, string> {
  const characters = Array.from(stateText(state))
  const from = (start: number): string => {
    const passage = characters.slice(start, start + QUOTED).join('')
    return `How does the text go on from here? ${passage.trim()}`
  }
  return { 'from the start': from(0), 'from the middle': from(Math.floor(characters.length / 2)) }
}
