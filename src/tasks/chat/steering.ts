// What a request does to make a reply depart from the likeliest tokens on purpose.
import type { Step } from '../../kinds/chat/answered.ts'
import { type ChatRequest, wantsJson } from '../../kinds/reply/chat.ts'
import type { Scored } from './scorer.ts'

/** Each is 0 where it does nothing, and negative where it favours a repeat. */
const penaltiesOf = (request: ChatRequest): number[] =>
  [
    ...[request.frequency_penalty, request.presence_penalty].map((one) => one ?? 0),
    ...[request.repeat_penalty, request.repetition_penalty].map((one) => Number(one ?? 1) - 1),
  ] as number[]

/** Any token may be the right one, so the reply has no regret. */
export function isSteered(request: ChatRequest): boolean {
  const { tool_choice: choice = 'auto', grammar, logit_bias: bias } = request
  const isBiased = Object.keys(bias ?? {}).length > 0 || penaltiesOf(request).some((one) => one < 0)
  return wantsJson(request) || Boolean(grammar) || isBiased || (choice !== 'auto' && choice !== 'none')
}

export const isPenalised = (request: ChatRequest): boolean => penaltiesOf(request).some((one) => one > 0)

/**
 * Runtimes work out a penalty in different ways, but all lower only tokens that have occurred. So under one, a regret is
 * taken from the best token that has not, which gives the least that it can be.
 */
export function underPenalties(
  steps: Step[],
  { tokens, rows }: Scored,
  prompt: number[],
  request: ChatRequest,
): Step[] {
  if (!isPenalised(request)) return steps
  const seen = new Set(prompt)
  return steps.map((step, at) => {
    const { tokens: listed, logits } = rows[at]!
    const fresh = Array.from(listed).findIndex((token) => !seen.has(token))
    seen.add(tokens[at]!)
    return { ...step, regret: fresh < 0 ? 0 : Math.max(0, step.regret - (logits[0]! - logits[fresh]!)) }
  })
}
