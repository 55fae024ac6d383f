// The regret of a reply under stored answers. They hold the rows along one reply, so they can score another as far as
// the first token in which the two part.
import { stopsOf } from '../../backends/chat.ts'
import type { Step } from '../../kinds/chat/answered.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import type { AskedReply } from './ask.ts'
import { bare, isFull, isPlain, leadsToStop } from './audit.ts'
import { LIKELY_COUNT, LIKELY_GAP, type Likely, type Scored, type Scorer } from './scorer.ts'

/** The stored reply's tokens as text, and the likely ones at each position. */
export interface SpelledReply {
  spellings: string[]
  likely: Likely[][]
}

/** It asks the same whatever the candidate wrote, so that an approval stores all that a later run needs. */
export async function spellStored(scorer: Scorer, { tokens, rows }: Scored): Promise<SpelledReply> {
  const spellings = tokens.length > 0 ? await scorer.spell(tokens.map((token) => [token])) : []
  return { spellings, likely: await scorer.likelyIn(rows) }
}

/** `undefined` when the texts part where the stored tokens cannot be placed, as inside a character. */
export function auditStored(
  scorer: Scorer,
  { tokens, rows, spellings, likely }: Scored & SpelledReply,
  replies: { reference: AskedReply; candidate: AskedReply },
  request: ChatRequest,
): Step[] | undefined {
  const { reference, candidate } = replies
  const [theirs, ours] = [reference, candidate].map(({ reply }) => bare(reply.text)) as [string, string]
  const steps = tokens.map((token, at) => ({ ...scorer.step(rows[at]!, token), regret: 0 }))
  const parting = firstDifference(ours, theirs)
  if (!isPlain(reference) || !isPlain(candidate)) return undefined
  if (parting === undefined) return steps

  const starts = startsIn(theirs, spellings)
  const at = starts.findLastIndex((start) => start !== undefined && start <= parting)
  if (at < 0 || spellings[at]?.includes('\ufffd')) return undefined
  const stepAt = (place: number, found: Partial<Step>): Step[] => [
    ...steps.slice(0, place),
    { ...scorer.step(rows[place]!, tokens[place] ?? 0), ...found },
  ]
  // The tokens may part before the texts do, as when one side writes two line breaks in one token and the other in two.
  const readings = [at, at - 1].flatMap((place) => {
    const start = starts[place]
    if (start === undefined) return []
    const explains = (spelling: string): boolean => spelling !== '' && ours.startsWith(spelling, start)
    const found = likely[place]!.find(
      ({ token, spelling }) =>
        token !== tokens[place] &&
        !scorer.ends.includes(token) &&
        (explains(spelling) || (place === 0 && explains(spelling.trimStart()))),
    )
    return found ? [{ place, regret: found.regret }] : []
  })
  const [best] = readings.sort((a, b) => a.regret - b.regret)

  if (parting === ours.length) {
    if (isFull(candidate, request, at, false) || leadsToStop(likely[at]!, ours.slice(starts[at]), stopsOf(request)))
      return steps.slice(0, at)
    if (starts[at] === parting || !best) return stepAt(at, scorer.step(rows[at]!))
  }
  if (best) return stepAt(best.place, { regret: best.regret })
  // A likely token that is part of a character has no spelling, and may be the one.
  const partial =
    /^\s?\P{ASCII}/u.test(ours.slice(starts[at])) && likely[at]!.find(({ spelling }) => spelling.includes('\ufffd'))
  const least = likely[at]!.length < LIKELY_COUNT ? LIKELY_GAP : likely[at]!.at(-1)!.regret
  return stepAt(at, { regret: partial ? partial.regret : least })
}

/** Where each token starts in the text, and where the last one ends. One inside a character has no place. */
function startsIn(text: string, spellings: string[]): (number | undefined)[] {
  const starts: (number | undefined)[] = []
  let [offset, isLost] = [0, false]
  for (const [at, spelling] of spellings.entries()) {
    const own = at === 0 && !text.startsWith(spelling) ? spelling.trimStart() : spelling
    const found = own.includes('\ufffd') ? -1 : text.indexOf(own, offset + Number(isLost))
    const isPlaced: boolean = found >= 0 && (isLost || found === offset)
    starts.push(isLost ? (isPlaced ? found : undefined) : offset)
    if (isPlaced) offset = found + own.length
    isLost = !isPlaced
  }
  return [...starts, isLost ? undefined : offset]
}
