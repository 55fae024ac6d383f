import { largest } from '../../base/statistics.ts'
import type { Flaw } from '../flaw.ts'
import type { TimedChunk, Heard } from './read.ts'
import { fold, wordsOf } from './words.ts'

export interface TimeMeasure {
  /** The most seconds by which a chunk's start or end moved. Absent when no two chunks have the same words. */
  timeError?: number
  /** Some chunk has no counterpart, so its times were not compared. */
  untimed?: true
}

/** Each of the reference's chunks is held to the candidate's nearest with the same words. */
export function measureTimes({ text, chunks: ours = [] }: Heard, { chunks: theirs = [] }: Heard): TimeMeasure | Flaw {
  if (theirs.length === 0) return ours.length > 0 ? { untimed: true } : {}
  // Silence has no chunks, and counts as lost words.
  if (!ours.some(isTimed) && theirs.some(isTimed) && text.trim() !== '')
    return { flaw: 'has no timestamps, and the reference has. Compare their return_timestamps' }

  const byWords = new Map<string, TimedChunk[]>()
  for (const chunk of ours) byWords.set(keyOf(chunk), [...(byWords.get(keyOf(chunk)) ?? []), chunk])
  const gaps = theirs.flatMap((chunk) => {
    const found = (byWords.get(keyOf(chunk)) ?? []).flatMap((other) => gapBetween(chunk, other) ?? [])
    return found.length > 0 ? found.reduce((a, b) => Math.min(a, b)) : []
  })
  return {
    // To the millisecond, so that 1.1 - 0.6 is no more than 0.5.
    ...(gaps.length > 0 && { timeError: Math.round(1000 * largest(gaps, (gap) => gap)) / 1000 }),
    ...(gaps.length < theirs.length && { untimed: true }),
  }
}

const isTimed = ({ timestamp }: TimedChunk): boolean => timestamp.some((time) => time !== null)
const keyOf = ({ text }: TimedChunk): string => wordsOf(fold(text)).join(' ')

function gapBetween({ timestamp: a }: TimedChunk, { timestamp: b }: TimedChunk): number | undefined {
  const gaps = a.flatMap((time, at) => (time === null || b[at] === null ? [] : Math.abs(time - b[at]!)))
  return gaps.length > 0 ? Math.max(...gaps) : undefined
}
