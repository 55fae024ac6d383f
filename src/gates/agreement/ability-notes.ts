import { servedBy } from '../../backends/top-tokens.ts'
import { printable } from '../../base/text.ts'
import type { Sides, Task } from '../../tasks/task.ts'

/** What each side says of the abilities that the task uses. A note that both give stands once. */
export function abilityNotes({ needs, notedAs = [] }: Task, sides: Sides): string[] {
  return [...needs, ...notedAs].flatMap((ability) => {
    const notes = (['reference', 'candidate'] as const).flatMap((side) => {
      const note: unknown = sides[side].abilityNotes?.[servedBy(sides[side], ability)]
      return typeof note === 'string' ? { side, note: printable(note, 500) } : []
    })
    return notes[1] && notes[0]!.note === notes[1].note
      ? notes[1].note
      : notes.map(({ side, note }) => `the ${side}: ${note}`)
  })
}
