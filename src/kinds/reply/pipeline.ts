import { isRecord } from '../../base/errors.ts'

/** What a text-generation pipeline gives for one input. For a chat, that is the whole conversation. */
export interface PipelineText {
  generated_text: string | readonly object[]
}

const isPipelineText = (value: unknown): value is PipelineText =>
  isRecord(value) && Object.keys(value).join() === 'generated_text'

/** The text or the last message of such an output, which may be in a list of one. Anything else stays as it is. */
export function outOfPipeline(value: unknown): unknown {
  const one: unknown = Array.isArray(value) && value.length === 1 ? value[0] : value
  if (!isPipelineText(one)) return value
  return Array.isArray(one.generated_text) ? one.generated_text.at(-1) : one.generated_text
}
