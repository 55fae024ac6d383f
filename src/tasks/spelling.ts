import type { Abilities } from '../backends/backend.ts'
import type { BySide } from './task.ts'

/** A token's text in quotes, or `#id` where it has none. */
export type Spell = (token: string) => Promise<string>

export function speller({ reference, candidate }: BySide<Abilities>): Spell {
  // A recording has only the spellings that earlier candidates needed.
  const model = reference.replayed && !candidate.replayed && candidate.detokenize ? candidate : reference
  const known = new Map<string, string>()
  return async (token) => {
    if (!known.has(token)) {
      // A padded vocabulary has rows that no token spells.
      const text = await (async () => model.detokenize?.([Number(token)]))().catch(() => undefined)
      known.set(token, text && !text.includes('\ufffd') ? `"${text}"` : `#${token}`)
    }
    return known.get(token)!
  }
}
