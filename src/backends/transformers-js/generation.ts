import { messageOf } from '../../base/errors.ts'
import { checkValue, given, is } from '../../base/options.ts'
import { plural } from '../../base/text.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import type { Abilities, ChatPrompt, GenerateReply, GenerateRequest, SpecialTokens } from '../backend.ts'
import { beforeStop, checkForTransformers, replyFrom, stopsOf } from '../chat.ts'
import { maxNewTokensIn, samplingIn } from '../generation-config.ts'
import { noting } from '../onnx/doubts.ts'
import { refuseIfLong } from '../onnx/token-feeds.ts'
import { idsIn } from '../special-tokens.ts'
import { templateVariables } from '../template-variables.ts'
import { ADJUSTMENTS, type CallOptions } from './call-options.ts'
import { generationOf, GREEDY, type Head, type OpenPipeline, samplingDoubt, TRIAL_TEXT } from './head.ts'
import { NAME, refusal } from './options.ts'
import type { PipelineWriting } from './pipeline.ts'
import { contextSizeOf, counterOf } from './counter.ts'

const NO_TEMPLATE =
  'The pipeline has no chat template. It reads one from tokenizer_config.json or callOptions.chat_template, and not from chat_template.jinja'
const ALSO_FOLLOWED = ['do_sample', 'temperature', 'top_k', 'guidance_scale']
const CHAT_OPTIONS = ['documents', 'tools', 'tokenizer_encode_kwargs']

export const generator: Head = {
  trial: (pipeline) => pipeline.write(TRIAL_TEXT, { max_new_tokens: 2 }, []),

  async abilities(open) {
    const { pipeline, facts, callOptions, context } = open
    const hasTemplate = facts.tokenizer!.hasTemplate || callOptions.chat_template !== undefined
    const unread = !hasTemplate && CHAT_OPTIONS.find((name) => name in callOptions)
    if (unread) throw refusal(`callOptions.${unread} has no effect without a chat template`)
    await tryAsTheApp(open)
    const writer = writerOf(open, hasTemplate)

    async function* scoreTokens(tokens: number[]): AsyncGenerator<Float32Array> {
      refuseIfLong(tokens.length, contextSizeOf(open))
      for (let count = 1; count <= tokens.length; count++) {
        context.signal.throwIfAborted()
        yield await pipeline.nextLogits(tokens.slice(0, count), count > 1)
      }
    }

    const sampling = samplingIn(generationOf(open))
    const adjusting = Object.keys(sampling).filter((name) => name in ADJUSTMENTS)
    const ignored = Object.keys(sampling).filter((name) => !adjusting.includes(name) && !ALSO_FOLLOWED.includes(name))
    const unfollowed =
      ignored.length > 0 && `its files set ${ignored.join(', ')}, which Transformers.js does not follow`
    const sampled = samplingDoubt(open)
    const doubts = [
      sampled,
      adjusting.length > 0 && `its replies follow ${adjusting.join(', ')}, and its scores do not`,
      unfollowed,
    ]
    const abilities: Abilities = {
      ...counterOf(open).abilities,
      detokenize: (tokens) => pipeline.decode(tokens, { clean_up_tokenization_spaces: false }),
      specialTokens: await specialTokensOf(open, writer),
      outputSettings: {
        sampling,
        decoding: await decodingOf(open),
        maxNewTokens:
          (callOptions.max_new_tokens as number | undefined) ?? facts.maxNewTokens ?? maxNewTokensIn(facts.generation),
      },
      scoreTokens,
      generate: (request) => generate(request, writer, hasTemplate),
      ...(hasTemplate
        ? { chat: (request) => chat(request, writer), chatPrompt: (request) => writer.render(request) }
        : { abilityNotes: { chat: NO_TEMPLATE, chatPrompt: NO_TEMPLATE } }),
    }
    return noting(abilities, {
      generate: doubts,
      ...(hasTemplate && { chat: doubts }),
      scoreTokens: ['ran token by token through its cache, as it does for users', sampled, unfollowed],
    })
  },
}

/** Forced text reaches the model and not the pipeline around it, so it cannot show that every call throws. */
async function tryAsTheApp({ pipeline, callOptions }: OpenPipeline): Promise<void> {
  try {
    await pipeline.write(TRIAL_TEXT, { ...callOptions, ...GREEDY, max_new_tokens: 1 }, [])
  } catch (error) {
    throw new Error(`the pipeline throws on a plain text: ${messageOf(error)}`, { cause: error })
  }
}

const SPACED = "so , it 's done ."

async function decodingOf({ pipeline, facts, callOptions }: OpenPipeline): Promise<string[]> {
  const [tokens] = await pipeline.encode([[SPACED]], false)
  const asTheApp = await pipeline.decode(tokens!, {})
  const cleansUp = asTheApp !== (await pipeline.decode(tokens!, { clean_up_tokenization_spaces: false }))
  return [
    ...(callOptions.return_full_text === false ? [] : ['starts with the prompt (return_full_text)']),
    ...(cleansUp ? ['has no space before punctuation (clean_up_tokenization_spaces)'] : []),
    ...facts.tokenizer!.specials.map((token) => `lacks the special token ${JSON.stringify(token)}`),
  ]
}

interface TextWriter {
  ends: number[]
  render(request: ChatRequest): Promise<ChatPrompt>
  /** The tokens that the pipeline feeds for a text. */
  encode(text: string): Promise<number[]>
  /** `input` is a text or a request, and `fed` is how many tokens it has. */
  write(
    input: string | ChatRequest,
    fed: number,
    most: number,
    own?: CallOptions,
  ): Promise<PipelineWriting & { text: string }>
}

/** Whether special tokens go around a plain text. A chat gets only those of its template. */
const addsToText = ({ facts, callOptions }: OpenPipeline): boolean =>
  Boolean(callOptions.add_special_tokens ?? facts.tokenizer!.addsSpecials)

function writerOf(open: OpenPipeline, hasTemplate: boolean): TextWriter {
  const { pipeline, facts, callOptions } = open
  const { chat_template, documents, tools, tokenizer_encode_kwargs: variables, ...generation } = callOptions
  const add_special_tokens = !hasTemplate && addsToText(open)
  const templated = (request: ChatRequest): [unknown[], CallOptions] => {
    const { messages, ...own } = templateVariables(NAME, request)
    return [messages as unknown[], given({ chat_template, documents, tools, ...(variables as object), ...own })]
  }

  return {
    ends: idsIn(callOptions.eos_token_id ?? facts.generation.eos_token_id),
    encode: async (text) => (await pipeline.encode([[text]], add_special_tokens))[0]!,
    async render(request) {
      const text = await pipeline.renderChat(...templated(request))
      return { text, tokens: await this.encode(text) }
    },
    async write(input, fed, most, own) {
      const max_new_tokens = Math.min(most, Number(callOptions.max_new_tokens ?? most))
      refuseIfLong(fed + max_new_tokens, contextSizeOf(open))
      const options = { ...generation, ...own, ...GREEDY, max_new_tokens, add_special_tokens, return_full_text: false }
      const [messages, tokenizer_encode_kwargs] = typeof input === 'string' ? [] : templated(input)
      const stops = typeof input === 'string' ? [] : stopsOf(input)
      const written = await pipeline.write(messages ?? input, given({ ...options, tokenizer_encode_kwargs }), stops)
      if (written.nanAfter !== null) throw new Error(`the logits hold NaN after ${plural(written.nanAfter, 'token')}`)
      const [{ generated_text: text }] = written.output as [{ generated_text: string | { content: string }[] }]
      return { ...written, text: typeof text === 'string' ? text : text.at(-1)!.content }
    },
  }
}

async function generate(request: GenerateRequest, writer: TextWriter, hasTemplate: boolean): Promise<GenerateReply> {
  const { prompt, answerPrefix = '', maxTokens } = request
  checkValue('generate: prompt', prompt, is.text)
  checkValue('generate: maxTokens', maxTokens, is.positiveCount)
  const asked = { messages: [{ role: 'user', content: prompt }], chat_template_kwargs: { enable_thinking: false } }
  const whole = (hasTemplate ? (await writer.render(asked)).text : prompt) + answerPrefix
  const written = await writer.write(whole, (await writer.encode(whole)).length, maxTokens)
  const count = written.tokens.length - Number(writer.ends.includes(written.tokens.at(-1)!))
  return {
    text: written.text,
    promptTokens: written.prompt.length,
    tokens: written.tokens.slice(0, count),
    tokenTimesMs: written.timesMs.slice(0, count),
  }
}

async function chat(request: ChatRequest, writer: TextWriter): Promise<ChatReply> {
  const penalty = checkForTransformers(NAME, request)
  const rendered = await writer.render(request)
  if (request.tools?.length && rendered.text === (await writer.render({ ...request, tools: [] })).text)
    throw refusal("the model's chat template leaves out the request's tools")

  const own = given({ repetition_penalty: penalty })
  const { text, tokens, prompt } = await writer.write(request, rendered.tokens.length, request.max_tokens!, own)
  const kept = beforeStop(text, request)
  const stopped = kept !== undefined || writer.ends.includes(tokens.at(-1)!)
  return replyFrom({ text: kept ?? text, tokens, stopped, cached: 0 }, prompt, request)
}

async function specialTokensOf(open: OpenPipeline, { ends }: TextWriter): Promise<SpecialTokens> {
  const { pipeline, facts } = open
  const [{ bos, eos }, addsSpecials] = [facts.tokenizer!, addsToText(open)]
  const [[fed], [own]] = [await pipeline.encode([['a']], addsSpecials), await pipeline.encode([['a']], false)]
  const addsBos = fed![0] !== own![0]
  const stated = (id: number | null, name: string): number | undefined => id ?? idsIn(facts.generation[name])[0]
  return given({
    bos: addsBos ? fed![0] : stated(bos, 'bos_token_id'),
    addsBos,
    eos: stated(eos, 'eos_token_id'),
    ends,
  })
}
