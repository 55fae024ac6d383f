import { is } from '../../base/options.ts'
import { countOf, firstOf, formatCount, paragraphs, table } from '../../base/text.ts'
import type { ChatReply } from '../../kinds/reply/chat.ts'
import { BLOCK_TOKENS } from './token-checks.ts'
import type { WarmReply } from './warm-replies.ts'

/** What a chat template puts after a message, which the next prompt need not have in that place. */
const TEMPLATE_TAIL_TOKENS = 16

const counted = (count: unknown): number | null => (is.count(count) === undefined ? (count as number) : null)

/** `null` when the backend does not say. */
export const cachedTokens = ({ usage }: ChatReply): number | null =>
  counted(usage?.prompt_tokens_details?.cached_tokens)
export const promptTokens = ({ usage }: ChatReply): number | null => counted(usage?.prompt_tokens)

const leastCached = ({ earlier }: WarmReply): number =>
  Math.max(1, (promptTokens(earlier) ?? 0) - BLOCK_TOKENS - TEMPLATE_TAIL_TOKENS)

/** The failure, when a warm request evaluated again what the request before it had left in the cache. */
export function describeMisses(replies: WarmReply[]): string | undefined {
  const misses = replies.filter((one) => (cachedTokens(one.reply) ?? Infinity) < leastCached(one))
  if (misses.length === 0) return undefined
  const never = replies.every(({ reply }) => cachedTokens(reply) === 0)
  const row = (one: WarmReply): string[] => [
    one.id,
    ...[promptTokens(one.reply), cachedTokens(one.reply), leastCached(one)].map((n) =>
      n === null ? '–' : formatCount(n),
    ),
  ]
  return paragraphs(
    `the cache ${never ? 'never hits' : 'misses'}: ${countOf(misses.length, replies.length, 'warm request')} evaluated an earlier prompt again`,
    firstOf(misses, (first) => table(['reply', 'prompt tokens', 'cached', 'least expected'], first.map(row))),
    never
      ? '  Turn the prefix cache on: the gate sends no flag for it, as an application sends none.'
      : '  Look for a cache that is too small, or a chat template that rewrites earlier messages.',
  )
}
