import { sum } from '../../base/statistics.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { ChatReply } from '../../kinds/reply/chat.ts'

/** All that the model wrote. A call's id is the server's own. */
export function writtenIn({ message }: ChatReply): string {
  const calls = (message.tool_calls ?? []).map((call) => JSON.stringify(call.function))
  return [message.reasoning_content, message.content, ...calls].filter(Boolean).join('\n')
}

/** Each moves a near-tie, and leaves the cached prefix as it is. */
export const LEADS: readonly string[] = ['Now: ', 'Please answer this. ', 'One more thing. ', 'I would like to know: ']

/**
 * How often the warm text leaves the cold one, for each word up to that point. What follows a parting is another text,
 * so it does not count. Words are found in scripts without spaces too, and a punctuation mark is one.
 */
export function partingRate(pairs: [warm: string, cold: string][]): number {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' })
  const counts = pairs.map(([warm, cold]) => {
    const at = firstDifference(warm, cold)
    const same = Array.from(segmenter.segment(cold)).filter(
      ({ segment, index }) => segment.trim() !== '' && index + segment.length <= (at ?? Infinity),
    )
    return { partings: Number(at !== undefined), words: same.length }
  })
  const partings = sum(counts.map((one) => one.partings))
  return partings && partings / (partings + sum(counts.map((one) => one.words)))
}
