import { type Random, seededRandom } from '../../base/random.ts'
import { CLASSIFY_QUESTION, LETTERS } from '../heads/prompts.ts'
import { KEY_BYTES } from './weights.ts'

/** A manifest row whose right answer is known. */
export interface ProbeCase {
  suite: string
  index: number
  state: string
  options: [key: string, description: string][]
  expected: string
}

const TEAMS: ProbeCase['options'] = [
  ['billing', 'Payments and invoices'],
  ['shipping', 'Parcels and delivery'],
  ['technical', 'Faults in the product'],
  ['sales', 'Prices and offers'],
]

/** Words of random letters, in which seven bytes are most unlikely to occur twice. */
function gibberish(random: Random, bytes: number): string {
  return Array.from({ length: bytes }, (_, at) => (at % 6 === 5 ? ' ' : LETTERS[26 + random.below(26)])).join('')
}

/** Each state holds the end of `classify`'s question and then the right option's letter, at some depth. */
export function probeCases(): ProbeCase[] {
  const random = seededRandom('probe cases')
  return Object.entries({ short: 60, long: 600 }).flatMap(([suite, bytes]) =>
    Array.from({ length: 12 }, (_, index) => {
      const right = index % TEAMS.length
      const before = 12 + random.below(bytes - 12)
      const fact = `${CLASSIFY_QUESTION.slice(-KEY_BYTES)}${LETTERS[right]}`
      const state = `${gibberish(random, before)} ${fact} ${gibberish(random, bytes - before)}`
      return { suite, index, state, options: structuredClone(TEAMS), expected: TEAMS[right]![0] }
    }),
  )
}

/** Each is one line, twice. From the seventh byte of the second line on, the right next token is the text's own. */
export function probeTexts(): string[] {
  const random = seededRandom('probe texts')
  return [40, 64, 100, 160].map((bytes) => `${gibberish(random, bytes)}\n`.repeat(2))
}
