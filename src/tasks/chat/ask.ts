import { has } from '../../backends/abilities.ts'
import type { ChatPrompt } from '../../backends/backend.ts'
import { deepCopy } from '../../base/copy.ts'
import { isRecord } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { describeValue } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../../kinds/flaw.ts'
import type { Side } from '../../kinds/kind.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import { readReply, type Reply } from '../../kinds/reply/read.ts'
import type { Sides } from '../task.ts'

/** A reply, and what its backend said beside it. */
export interface AskedReply {
  reply: Reply
  tokens: number[] | undefined
  /** The tokens of the reply and of the prompt, as the backend counted them. */
  written: number | undefined
  counted: number | undefined
}

const areIds = (value: unknown): value is number[] => is.listOf(is.count)(value) === undefined

export async function ask(sides: Sides, side: Side, id: string, request: ChatRequest): Promise<AskedReply | Flaw> {
  const raw: unknown = await sides.call(side, id, () => sides[side].chat!(deepCopy(request)))
  const reply = readReply(raw)
  if (isFlaw(reply)) return reply
  const { tokens: given, usage } = (isRecord(raw) ? raw : {}) as Partial<ChatReply>
  const tokens = areIds(given) ? [...given] : undefined
  // A gateway that does not count says 0.
  const [written, counted] = [usage?.completion_tokens, usage?.prompt_tokens].map((count) =>
    is.positiveCount(count) ? undefined : count,
  )
  return { reply, tokens, written: written ?? tokens?.length, counted }
}

export async function promptOf(
  sides: Sides,
  side: Side,
  id: string,
  request: ChatRequest,
): Promise<ChatPrompt | undefined> {
  if (!has(sides[side], 'chatPrompt')) return undefined
  return sides.call(side, id, async () => {
    const prompt: unknown = await sides[side].chatPrompt!(deepCopy(request))
    if (isRecord(prompt) && typeof prompt.text === 'string' && areIds(prompt.tokens))
      return { text: prompt.text, tokens: [...prompt.tokens] }
    throw new Error(`chatPrompt gave ${describeValue(prompt)}, not { text, tokens }`)
  })
}
