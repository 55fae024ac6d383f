import type { GenerateReply, GenerateRequest } from '../../backends/backend.ts'
import type { WithAbilities } from '../../backends/open.ts'
import { DoesNotFitError, isDoesNotFit, isRecord, messageOf } from '../../base/errors.ts'
import { describeValue, formatCount, plural } from '../../base/text.ts'
import type { RowStatus } from './result.ts'

export const NEEDS = ['tokenize', 'detokenize', 'generate'] as const
export type RecallModel = WithAbilities<(typeof NEEDS)[number]>

/** A chat template may trim the prompt, and tokens may merge where the two meet. */
const TOKENS_LOST_AT_JOINS = 4
const OUT_OF_MEMORY =
  /out ?of ?(device ?)?memory|\bOOM\b|insufficient ?memory|not enough (memory|v?ram)|failed to alloc/i

/** Generates from a prompt of `counted` tokens, and throws unless the model took it whole. */
export async function generateWhole(
  model: WithAbilities<'generate'>,
  request: GenerateRequest,
  counted: number,
): Promise<GenerateReply> {
  if (model.contextSize !== undefined && counted > model.contextSize) {
    throw new DoesNotFitError(`${plural(counted, 'token')} do not fit a context of ${formatCount(model.contextSize)}`)
  }
  const reply = checkReply(await model.generate({ ...request }))
  const fed = reply.promptTokens ?? counted
  if (!(fed >= counted - TOKENS_LOST_AT_JOINS)) {
    throw new Error(`the prompt was cut: the model was fed ${formatCount(fed)} of its ${plural(counted, 'token')}`)
  }
  return reply
}

export function checkReply(reply: unknown): GenerateReply {
  if (isRecord(reply) && typeof reply.text === 'string') return reply as unknown as GenerateReply
  throw new Error(`a reply must be an object with text, not ${describeValue(reply)}`)
}

/** An echo holds every needle, and so may any reply that runs on. Text that is tokenised again can grow, hence the slack. */
export function refuseEcho({ text }: GenerateReply, generated: number, { prompt, maxTokens }: GenerateRequest): void {
  if (text.includes(prompt.trim()))
    throw new Error('the reply repeats the prompt, and should hold only what was generated')
  if (generated > 2 * maxTokens + TOKENS_LOST_AT_JOINS)
    throw new Error(`the reply has ${plural(generated, 'token')}, and maxNewTokens is ${formatCount(maxTokens)}`)
}

export function statusOf(error: unknown): Exclude<RowStatus, 'ok'> {
  if (OUT_OF_MEMORY.test(messageOf(error))) return 'cuda_oom'
  return isDoesNotFit(error) ? 'unsupported_by_base_max_position' : 'error'
}
