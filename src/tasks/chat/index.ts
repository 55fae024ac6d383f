import { is } from '../../base/options.ts'
import type { Case } from '../../formats/manifest.ts'
import { type Answered, CHAT_METHODS } from '../../kinds/chat/answered.ts'
import { kind } from '../../kinds/chat/index.ts'
import { type ChatRequest, wantsJson } from '../../kinds/reply/chat.ts'
import { isSettings } from '../settings/index.ts'
import type { StreamTask } from '../task.ts'
import { compareConversation, type ConversationOptions } from './conversation.ts'
import { liftUnmeasured, methodFor } from './method.ts'

export interface ChatTaskOptions extends ConversationOptions {
  /** For `chat`: the `max_tokens` of a case that has none. Default 64, and 512 with tools or JSON, which a cut breaks. */
  maxTokens?: number
}

const [FOR_TEXT, FOR_VALUES] = [64, 512]

/** The reply to a conversation. */
export const chat: StreamTask<Case, Answered, ChatTaskOptions> = {
  kind,
  needs: ['chat'],
  holds: 'chat',
  options: {
    method: is.oneOf(...CHAT_METHODS),
    topTokens: is.positiveCount,
    maxTokens: is.positiveCount,
    acceptChanges: isSettings,
  },
  noun: 'conversation',
  unit: 'case',
  sameInput: {
    check: 'renders the same prompt',
    passed: 'no prompt differs',
    advice: 'If that is meant, as with a new template, give sameTokens: false (--no-same-tokens).',
  },
  bare: ({ reply }) => [reply.text, reply.calls],

  settle(sides, options, own) {
    const method = methodFor(sides, options.method)
    return { method, limits: liftUnmeasured(method, sides, own) }
  },

  async *pairs({ id, state }, sides, options) {
    const given = state as ChatRequest
    const most = given.max_tokens ?? options.maxTokens ?? (given.tools || wantsJson(given) ? FOR_VALUES : FOR_TEXT)
    if (given.max_tokens === undefined && options.maxTokens === undefined)
      yield {
        note: `a case with no max_tokens was given ${most} (maxTokens), so a side's own default limit was not tested`,
      }
    if (given.max_tokens !== undefined && options.maxTokens !== undefined)
      yield { note: 'maxTokens does not apply to a case with a max_tokens of its own' }
    yield* compareConversation(sides, id, { ...given, temperature: 0, max_tokens: most }, options)
  },
}
