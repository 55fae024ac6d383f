import { printable } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { type FoundMeasure, measureFound } from '../found/measure.ts'
import type { ReadSpan } from './read.ts'

export function measureSpans(candidate: ReadSpan[], reference: ReadSpan[]): FoundMeasure | Flaw {
  const all = [...candidate, ...reference]
  if (!all.some(({ unplaced }) => unplaced)) {
    const found = measureFound(candidate, reference, {
      closeness: (ours, theirs) =>
        Number(ours.start === theirs.start && ours.end === theirs.end && spellAlike(ours, theirs)),
      start: ({ start }) => start,
      reach: () => 0,
      placeOf: ({ start, end, spelled, text = spelled }) =>
        text === undefined ? `${start}–${end}` : `"${printable(spelled ?? text, 22)}" at ${start}`,
    })
    const spells = (spans: ReadSpan[]): boolean => spans.some(({ spelled }) => spelled !== undefined)
    return found.matched.length > 0 && spells(candidate) !== spells(reference)
      ? { ...found, spelledByOne: true }
      : found
  }
  if (all.some(({ text }) => text === undefined))
    return { flaw: 'cannot be matched: some spans have no bounds, and others no word' }

  const byToken = all.every(({ unplaced }) => unplaced?.token !== undefined)
  const found = measureFound(byWord(candidate, byToken), byWord(reference, byToken), {
    closeness: (ours, theirs) => Number(ours.text === theirs.text),
    start: ({ start }) => start,
    reach: () => 0,
    placeOf: ({ start, text }) => `"${printable(text!, 22)}"${byToken ? ` at token ${start}` : ''}`,
  })
  return byToken ? found : { ...found, byWord: true }
}

function spellAlike({ spelled: ours, text }: ReadSpan, { spelled: theirs }: ReadSpan): boolean {
  if (ours === undefined) return true
  return theirs === undefined ? text === undefined || isMadeFrom(ours, text) : ours === theirs
}

/**
 * A decoder may change case, accents and spaces, and a span may start inside a word or a character. Any other character
 * that the text lacks is a tokenizer's own mark, such as ## or Ġ.
 */
function isMadeFrom(spelled: string, text: string): boolean {
  const fold = (one: string): string[] => Array.from(one.normalize('NFKD').toUpperCase())
  const known = new Set(fold(text))
  return fold(spelled.replace(/^##|[\s\uFFFD]/g, '')).every((character) => known.has(character))
}

/** Each starts at its token, or else at the number of earlier spans with its word. */
function byWord(spans: ReadSpan[], byToken: boolean): ReadSpan[] {
  const seen = new Map<string | undefined, number>()
  return spans.map((span) => {
    const earlier = seen.get(span.text) ?? 0
    seen.set(span.text, earlier + 1)
    return { ...span, start: byToken ? span.unplaced!.token! : earlier }
  })
}
