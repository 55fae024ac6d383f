import { compareReplies, type Replies } from '../kinds/reply/index.ts'
import type { ReplyLimits } from '../kinds/reply/limits.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, a server's completion, choice or message, is the reply of `reference`. Tool calls and JSON
     * count by value, and free text as it is written.
     *
     * @example
     * expect({ content: '{"b": 2, "a": 1}' }).toAgreeOnReply({ content: '{"a":1,"b":2}' })
     */
    toAgreeOnReply(reference: Replies, limits?: ReplyLimits): Returned<this>
  }
}

export const toAgreeOnReply = defineMatcher('toAgreeOnReply', compareReplies)
