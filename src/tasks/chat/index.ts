import { is } from '../../base/options.ts'
import { plural } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { type Answered, CHAT_METHODS } from '../../kinds/chat/answered.ts'
import { kind } from '../../kinds/chat/index.ts'
import { type ChatRequest, wantsJson } from '../../kinds/reply/chat.ts'
import { isSettings, judgeFindings } from '../settings/index.ts'
import { outputSettingsOf } from '../settings/outputs.ts'
import { compareWriting, OF_WRITING } from '../settings/writing.ts'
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
    advice:
      "If that is meant, as with a new template, give acceptChanges: ['chatTemplate'] (--accept-changes chatTemplate).",
  },
  bare: ({ reply }) => [reply.text, reply.calls],

  settle(sides, options, own) {
    const method = methodFor(sides, options.method)
    return { method, limits: liftUnmeasured(method, sides, own) }
  },

  async *pairs({ id, state }, sides, options) {
    const given = state as ChatRequest
    const accepted = options.acceptChanges?.filter((name) => OF_WRITING.includes(name)) ?? []
    yield* judgeFindings(compareWriting(sides), sides, accepted)

    const asked = given.max_tokens ?? options.maxTokens ?? (given.tools || wantsJson(given) ? FOR_VALUES : FOR_TEXT)
    // A reply that the app's own limit cuts is whole. A lower limit of the candidate's counts only once it is accepted.
    const capped = [sides.reference, ...(accepted.includes('maxNewTokens') ? [sides.candidate] : [])]
    const apps = capped.map(outputSettingsOf).filter(({ source }) => !source)
    const most = Math.min(asked, ...apps.map(({ maxNewTokens }) => maxNewTokens ?? Infinity))
    if (most < asked) yield { note: `replies were compared up to the app's own limit of ${plural(most, 'token')}` }
    else if (given.max_tokens === undefined && options.maxTokens === undefined)
      yield {
        note: `a case with no max_tokens was given ${most} (maxTokens), so a side's own default limit was not tested`,
      }
    if (given.max_tokens !== undefined && options.maxTokens !== undefined)
      yield { note: 'maxTokens does not apply to a case with a max_tokens of its own' }
    yield* compareConversation(sides, id, { ...given, temperature: 0, max_tokens: most }, options)
  },
}
