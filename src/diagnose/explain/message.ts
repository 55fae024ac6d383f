import { MAX_MESSAGE_LINES, paragraphs, plural, printable } from '../../base/text.ts'
import { leadingLimit, showFigure } from '../figure.ts'
import { failureOf } from '../trial.ts'
import type { Explanation } from './result.ts'

const NOTES_SHOWN = 4

export function explanationMessage(explanation: Omit<Explanation, 'message'>): string {
  const { pass, causes, notes, gate, processor, instruction_sets: sets } = explanation
  const limit = gate && leadingLimit(gate)
  const figure = limit ? ` (${showFigure(limit, gate.measured[limit.name])}, against a limit of ${limit.limit})` : ''
  const verdict = pass
    ? `The gate is green${figure}.`
    : `The gate is red: ${gate ? printable(failureOf(gate), 200).replace(/\.$/, '') : 'the candidate does not load'}.`
  const none = pass ? 'Nothing is to blame.' : 'No cause was found.'

  const footer = [
    ...notes.slice(0, NOTES_SHOWN).map((note) => `! ${printable(note, 300)}`),
    ...(notes.length > NOTES_SHOWN ? [`! and ${plural(notes.length - NOTES_SHOWN, 'more note')}`] : []),
    `On ${printable(processor)}${sets.length > 0 ? `, with ${sets.join(' ')}` : ''}`,
  ]
  // Two lines a cause, less the verdict, two gaps and the count of the rest.
  const room = Math.floor((MAX_MESSAGE_LINES - footer.length - 4) / 2)
  const lines = causes
    .slice(0, room)
    .flatMap(({ where, evidence }, at) => [`  ${at + 1}. ${printable(where, 200)}`, `     ${printable(evidence, 500)}`])
  if (causes.length > room) lines.push(`  and ${causes.length - room} more`)
  const greenLead =
    causes[0]?.stage === 'diff' ? 'But the files differ beyond quantization:' : 'What differs all the same:'
  const lead = causes.length === 0 ? none : pass ? greenLead : 'Likeliest causes first:'
  return paragraphs(`${verdict} ${lead}`, lines, footer)
}
