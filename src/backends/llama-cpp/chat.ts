import type { LlamaGrammar, Token } from 'node-llama-cpp'
import { DoesNotFitError, GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import type { ChatMessage, ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import { readJson } from '../../kinds/reply/json-value.ts'
import type { Abilities, ChatOptions, ChatPrompt, SpecialTokens } from '../backend.ts'
import { beforeStop, messageFrom, refuseMembers } from '../chat.ts'
import type { Engine, Sequence } from './engine.ts'
import { vocabularySize } from './forcing.ts'
import { grammarFor, JSON_END } from './grammar.ts'

const HONOURED = ['messages', 'max_tokens', 'stop', 'tools', 'response_format', 'chat_template_kwargs']

/** A model with no chat template has only its special tokens. */
export function chatAbilities(engine: Engine): Abilities {
  const specialTokens = specialTokensOf(engine)
  if (!engine.encoder.conversation) return { specialTokens }
  return {
    specialTokens,
    chatPrompt: (request) => promptOf(engine, request),
    chat: (request, options = {}) => engine.inTurn(() => chat(engine, request, options)),
  }
}

function specialTokensOf(engine: Engine): SpecialTokens {
  const { model } = engine
  const { bos, eos, shouldPrependBosToken: addsBos } = model.tokens
  const ends = Array.from({ length: vocabularySize(engine) }, (_, id) => id as Token).filter((id) =>
    model.isEogToken(id),
  )
  return { ...(bos !== null && { bos }), addsBos, ...(eos !== null && { eos }), ends }
}

function promptOf({ encoder }: Engine, request: ChatRequest): ChatPrompt & { tokens: Token[] } {
  checkValue('chat: messages', request.messages, is.listOf(is.object))
  const { messages, tools, chat_template_kwargs: own } = request
  return encoder.conversation!({ ...(own as object), messages: messages.map(forTemplate), ...(tools && { tools }) })
}

/** Templates take a message's content as one text, and a call's arguments as an object. */
function forTemplate({ content, tool_calls: calls, ...rest }: ChatMessage): object {
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])
  if (parts.some(({ type }) => type !== 'text')) throw new DoesNotFitError('node-llama-cpp takes no images or audio')
  const parsed = calls?.map((call) => {
    const given = call.function.arguments
    const isJson = typeof given === 'string' && isRecord(readJson(given))
    return { ...call, function: { ...call.function, arguments: isJson ? (JSON.parse(given) as object) : given } }
  })
  return { ...rest, content: parts.map(({ text }) => text).join('\n'), ...(parsed && { tool_calls: parsed }) }
}

async function chat(engine: Engine, request: ChatRequest, { cache }: ChatOptions): Promise<ChatReply> {
  refuseMembers('llamaCpp', request, HONOURED)
  checkValue('chat: max_tokens', request.max_tokens, is.positiveCount)
  const most = request.max_tokens!
  const { text, tokens: prompt } = promptOf(engine, request)
  if (request.tools?.length && text === promptOf(engine, { ...request, tools: undefined }).text)
    throw new GateInputError("llamaCpp: the chat template leaves out the request's tools. Give one as chatTemplate.")
  engine.refuseOverflow(prompt.length + most, `the prompt, with ${most} for the reply,`)

  const grammar = await grammarFor(engine.model, request)
  const sequence = await (cache === 'warm' ? reusing(engine, prompt, most) : engine.fresh(prompt.length + most))
  const cached = sequence.nextTokenIndex
  const { tokens, written, stopped } = await write(engine, sequence, prompt, request, grammar)
  const message = messageFrom(written, request)
  return {
    message,
    finish_reason: !stopped ? 'length' : message.tool_calls ? 'tool_calls' : 'stop',
    tokens,
    usage: {
      prompt_tokens: prompt.length,
      completion_tokens: tokens.length,
      prompt_tokens_details: { cached_tokens: cached },
    },
  }
}

/** The sequence of the last warm request, cut to what it shares with this one. The last token must be read anew. */
async function reusing(engine: Engine, prompt: Token[], most: number): Promise<Sequence> {
  const [sequence] = await engine.sequences('chat', 1, prompt.length + most)
  await sequence!.adaptStateToTokens(prompt.slice(0, -1), false)
  return sequence!
}

async function write(
  engine: Engine,
  sequence: Sequence,
  prompt: Token[],
  request: ChatRequest,
  grammar: LlamaGrammar | undefined,
): Promise<{ tokens: Token[]; written: string; stopped: boolean }> {
  const { model } = engine
  const { LlamaGrammarEvaluationState } = await import('node-llama-cpp')
  const grammarEvaluationState = grammar && new LlamaGrammarEvaluationState({ model, grammar })
  const last = await engine.prefillMost(sequence, prompt.slice(sequence.nextTokenIndex))
  const tokens: Token[] = []
  let written = ''
  for await (const token of sequence.evaluate(last, { temperature: 0, yieldEogToken: true, grammarEvaluationState })) {
    tokens.push(token)
    if (model.isEogToken(token)) return { tokens, written, stopped: true }
    written = model.detokenize(tokens, false, prompt)
    const whole = grammar && written.includes(JSON_END) ? written.trimEnd() : beforeStop(written, request)
    if (whole !== undefined) return { tokens, written: whole, stopped: true }
    if (tokens.length === request.max_tokens) break
    engine.signal.throwIfAborted()
  }
  return { tokens, written, stopped: false }
}
