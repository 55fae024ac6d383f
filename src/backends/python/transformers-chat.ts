import { GateInputError } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import type { Abilities, ChatOptions, ChatPrompt } from '../backend.ts'
import { beforeStop, checkForTransformers, replyFrom, stopsOf, type WrittenReply } from '../chat.ts'
import { adjustmentsIn } from '../generation-config.ts'
import { templateVariables } from '../template-variables.ts'
import type { Worker } from './worker.ts'

const NAME = 'python.transformers'
const NO_TEMPLATE = 'The model has no chat template'

export function chatAbilities(
  worker: Worker,
  model: { hasTemplate: boolean; generation: Record<string, unknown> },
): Abilities {
  if (!model.hasTemplate) return { abilityNotes: { chat: NO_TEMPLATE, chatPrompt: NO_TEMPLATE } }

  const chatPrompt = async (request: ChatRequest): Promise<ChatPrompt> =>
    worker.call('render_chat', [templateVariables(NAME, request)])

  async function chat(request: ChatRequest, { cache }: ChatOptions = {}): Promise<ChatReply> {
    const penalty = checkForTransformers(NAME, request)
    const { text: prompt, tokens: fed } = await chatPrompt(request)
    if (request.tools?.length && prompt === (await chatPrompt({ ...request, tools: undefined })).text)
      throw new GateInputError(`${NAME}: the model's chat template leaves out the request's tools`)

    const written = await worker.call<WrittenReply>('write_reply', [
      fed,
      request.max_tokens,
      stopsOf(request),
      given({ repetition_penalty: penalty }),
      cache === 'warm',
    ])
    return replyFrom({ ...written, text: beforeStop(written.text, request) ?? written.text }, fed, request)
  }

  const adjustments = Object.entries(adjustmentsIn(model.generation)).map(
    ([name, value]) => `${name} to ${JSON.stringify(value)}`,
  )
  const adjusted = `generation_config.json sets ${adjustments.join(', ')}. Its replies follow that, and its scores do not`
  return { chat, chatPrompt, ...(adjustments.length > 0 && { abilityNotes: { chat: adjusted } }) }
}
