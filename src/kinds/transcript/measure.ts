import { distance } from 'fastest-levenshtein'
import { type Flaw, isFlaw } from '../flaw.ts'
import { firstDifference } from '../generation/split.ts'
import type { Measure } from '../kind.ts'
import type { Heard } from './read.ts'
import { measureTimes, type TimeMeasure } from './times.ts'
import { fold, wordsOf } from './words.ts'

/** `error` is the case's own word error rate. */
export interface TranscriptMeasure extends Measure, TimeMeasure {
  /** The reference's lengths, and the fewest edits that turn it into the candidate. */
  words: number
  wordEdits: number
  characters: number
  characterEdits: number
  /** The two differ only in what was folded. */
  folded?: true
  /** Each side, from just before the first word that differs. */
  excerpts?: { reference: string; candidate: string }
}

const WORDS_BEFORE = 2
const WORDS_SHOWN = 12

export function measureTranscript(
  heard: Heard,
  wanted: Heard,
  { normalize = true }: { normalize?: boolean },
): TranscriptMeasure | Flaw {
  const times = measureTimes(heard, wanted)
  if (isFlaw(times)) return times
  const [candidate, reference] = [heard.text, wanted.text]
  const [ours, theirs] = [candidate, reference].map((text) => wordsOf(normalize ? fold(text) : text)) as [
    string[],
    string[],
  ]
  const characters = Array.from(theirs.join(' '))
  const wordEdits = edits(ours, theirs)
  const at = firstDifference(ours, theirs)
  const from = Math.max(0, (at ?? 0) - WORDS_BEFORE)
  const excerpt = (words: string[]): string => (from > 0 ? '…' : '') + words.slice(from, from + WORDS_SHOWN).join(' ')
  return {
    error: wordEdits / Math.max(1, theirs.length),
    ...times,
    words: theirs.length,
    wordEdits,
    characters: characters.length,
    characterEdits: wordEdits && edits(Array.from(ours.join(' ')), characters),
    ...(at !== undefined && { excerpts: { reference: excerpt(theirs), candidate: excerpt(ours) } }),
    ...(at === undefined && wordsOf(candidate).join(' ') !== wordsOf(reference).join(' ') && { folded: true }),
  }
}

/** The library compares UTF-16 units, so each distinct word or character becomes one. */
function edits(ours: string[], theirs: string[]): number {
  const units = new Map([...new Set(theirs)].map((item, at) => [item, String.fromCharCode(at + 1)]))
  const spell = (items: string[]): string => items.map((item) => units.get(item) ?? '\0').join('')
  return distance(spell(ours), spell(theirs))
}
