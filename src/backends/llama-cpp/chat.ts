import type { LlamaGrammar, Token } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { checkValue, given, is } from '../../base/options.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import type { Abilities, ChatOptions, ChatPrompt, SpecialTokens } from '../backend.ts'
import { beforeStop, refuseMembers, replyFrom } from '../chat.ts'
import { templateVariables } from '../template-variables.ts'
import type { Engine, Sequence } from './engine.ts'
import { vocabularySize } from './forcing.ts'
import { grammarFor, JSON_END } from './grammar.ts'
import { StateFile } from './prefix-reuse.ts'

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
  const stated = model.fileInfo.metadata.tokenizer.ggml as Record<string, unknown> as Record<string, Token | undefined>
  // node-llama-cpp hides a BOS or an EOS that is no control token.
  const [bos, eos] = [model.tokens.bos ?? stated.bos_token_id, model.tokens.eos ?? stated.eos_token_id]
  const ends = Array.from({ length: vocabularySize(engine) }, (_, id) => id as Token).filter((id) =>
    model.isEogToken(id),
  )
  const addedEnds = ends.filter((id) => ![eos, stated.eot_token_id, stated.eom_token_id].includes(id))
  return given({ bos, addsBos: model.tokens.shouldPrependBosToken, eos, ends, addedEnds })
}

function promptOf({ encoder }: Engine, request: ChatRequest): ChatPrompt & { tokens: Token[] } {
  return encoder.conversation!(templateVariables('node-llama-cpp', request))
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
  return replyFrom({ text: written, tokens, stopped, cached }, prompt, request)
}

/** The sequence of the last warm request, cut to what it shares with this one. The last token must be read anew. */
async function reusing(engine: Engine, prompt: Token[], most: number): Promise<Sequence> {
  const outgrown = engine.outgrown('chat', prompt.length + most)
  const file = new StateFile()
  try {
    // A conversation that outgrows its context takes its cache along.
    if (outgrown) await file.save(outgrown)
    const [sequence] = await engine.sequences('chat', 1, prompt.length + most)
    if (outgrown) await file.load(outgrown, sequence!)
    await sequence!.adaptStateToTokens(prompt.slice(0, -1), false)
    return sequence!
  } finally {
    await file.remove()
  }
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
