// A server takes a member that it does not know, and answers as if the request had none.
import { GateInputError } from '../../base/errors.ts'
import type { Offer } from './offer.ts'

const LLAMA_AND_OPENAI = { repeat_penalty: 'repetition_penalty', grammar: 'response_format', verbosity: undefined }
/** Of the members that a case may have: those that a server does not read, each with what it has in their place. */
const IGNORED: Record<NonNullable<Offer['dialect']>, Record<string, string | undefined>> = {
  'llama-server': { repetition_penalty: 'repeat_penalty', verbosity: undefined },
  vllm: LLAMA_AND_OPENAI,
  sglang: LLAMA_AND_OPENAI,
}

/** Throws on a member of a case that this server is known to ignore. A penalty of 1 asks for nothing. */
export function refuseIgnored({ dialect }: Offer, request: Record<string, unknown>): void {
  for (const [name, own] of Object.entries(dialect ? IGNORED[dialect] : {})) {
    if ((request[name] ?? 1) === 1) continue
    throw new GateInputError(
      `${dialect} ignores the request's ${name}. ${own ? `Give ${own} in its place` : 'Take it out of the case'}.`,
    )
  }
}

/** On llama-server, `reasoning_effort` can act only through the template, and not in every build. */
export async function refuseIdleEffort({ dialect, render }: Offer, body: Record<string, unknown>): Promise<void> {
  if (dialect !== 'llama-server') return
  const prompts = new Set<unknown>()
  for (const reasoning_effort of [body.reasoning_effort, 'low', 'high'])
    if (prompts.add(await render!({ ...body, reasoning_effort })).size > 1) return
  throw new GateInputError(
    "llama-server ignores the request's reasoning_effort: its prompt is the same for every effort. Give it in chat_template_kwargs, or take it out of the case.",
  )
}
