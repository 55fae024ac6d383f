import { seededRandom } from '../../base/random.ts'
import { formatCount } from '../../base/text.ts'
import type { Length } from './scenario.ts'

const LOG = [
  'The morning van left the depot on time.',
  'Two pallets were moved to the back of the hall.',
  'The night shift swept the loading bay.',
  'A driver asked for a new pair of gloves.',
  'Rain was forecast for the afternoon.',
  'The gate was oiled and closes quietly again.',
  'Empty crates were stacked by the north wall.',
  'The lamp over the side door was replaced.',
  'A box of labels arrived from the printer.',
  'The kettle in the office was cleaned.',
  'Visitors signed the book at the front desk.',
  'The yard was locked at the usual hour.',
]
const ROUND = LOG.join(' ').length + 1

/** The opening, about `characters` of a log that says nothing about the questions, and the closing. */
function compose({ opening, closing }: Length, characters: number): string {
  const random = seededRandom('long document')
  let log = ''
  while (log.length < characters) log += `${random.shuffled(LOG).join(' ')}\n`
  return `${opening}\n${log.slice(0, characters).replace(/\S*$/, '').trimEnd()}\n${closing}`
}

export interface Sized {
  text: string
  /** The fewest tokens that the backend may report for it. */
  leastTokens: number
}

/**
 * Fills the document out to its length. With `exact`, counting is cheap and the whole text is counted. Without it, each
 * count runs the model, so two short samples give the rate.
 */
export async function sizeDocument(
  length: Length,
  count: (text: string) => Promise<number>,
  exact: boolean,
): Promise<Sized> {
  const { tokens } = length
  const short = await count(compose(length, ROUND))
  const perCharacter = ((await count(compose(length, 3 * ROUND))) - short) / (2 * ROUND)
  if (!(perCharacter >= 0.01)) {
    throw new Error(
      `the backend's token count does not grow with the text, so ${formatCount(tokens)} cannot be reached`,
    )
  }
  let characters = Math.max(0, ROUND + Math.ceil((tokens - short) / perCharacter))
  if (!exact)
    return { text: compose(length, Math.ceil(characters * 1.005) + 20), leastTokens: Math.floor(tokens * 0.99) }

  // It aims a little high, and stops at the first text that is long enough.
  for (let attempt = 0; attempt < 8; attempt++) {
    const missing = tokens - (await count(compose(length, characters)))
    if (missing <= 0 && missing >= -16) break
    characters = Math.max(0, characters + Math.ceil((missing + 8) / perCharacter))
  }
  return { text: compose(length, characters), leastTokens: tokens }
}
