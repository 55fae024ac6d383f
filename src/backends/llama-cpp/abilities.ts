import type { Token } from 'node-llama-cpp'
import { DoesNotFitError } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import type { Image } from '../answers.ts'
import type { Abilities, ClassifyInput, GenerateReply, GenerateRequest, OpenContext } from '../backend.ts'
import { withNote } from '../device.ts'
import { classifyByReply } from '../heads/language-model.ts'
import { classifyPrompt, type Prompt } from '../heads/prompts.ts'
import { chatAbilities } from './chat.ts'
import { decisionAnswers } from './decision-context.ts'
import { Engine } from './engine.ts'
import { checkTokens, scoreTokens, topTokens, vocabularySize } from './forcing.ts'
import { loadModel } from './load.ts'
import type { LlamaSettings } from './options.ts'
import { offloadNote } from './placement.ts'
import { prefixAnswers } from './prefix-reuse.ts'
import { createEncoder } from './text.ts'

export async function openLlamaCpp(settings: LlamaSettings, context: OpenContext): Promise<Abilities> {
  const loaded = await loadModel(settings, context)
  const { model, device } = loaded
  let engine: Engine
  try {
    engine = new Engine(loaded, await createEncoder(model, settings.chatTemplate), settings, context.signal)
    // Settings that llama.cpp refuses show now, and the first call is not slower than the rest.
    await engine.fresh(1)
  } catch (error) {
    await model.dispose()
    throw error
  }

  const { answer, splitPrompt } = (settings.reuse === 'decision-context' ? decisionAnswers : prefixAnswers)(engine)
  const prepared = new WeakMap<ClassifyInput, EncodedInput>()
  return {
    device: withNote(device, offloadNote(device, settings, engine.vramBytes)),
    ...notesOf(engine),
    contextSize: engine.contextSize,
    tokenize: (text) => model.tokenize(text),
    detokenize: (tokens) => model.detokenize(checkTokens(engine, tokens), true),
    prepare: (input) => void prepared.set(input, encodeInput(engine, input)),
    classify: classifyByReply((prompt, input) =>
      engine.inTurn(async () => {
        const { tokens, options } = prepared.get(input) ?? encodeInput(engine, input, prompt)
        const { probabilities, mass } = await engine.scoreOptions(await engine.fresh(tokens.length), tokens, options)
        return { weights: probabilities, mass }
      }),
    ),
    inputTokens(input) {
      const { tokens } = prepared.get(input as ClassifyInput) ?? encodeInput(engine, input as ClassifyInput)
      return { sequences: [tokens], cut: false, vocabulary: vocabularySize(engine) }
    },
    scoreTokens: (tokens) => scoreTokens(engine, tokens),
    topTokens: (request) => topTokens(engine, request),
    generate: (request) => engine.inTurn(() => generate(engine, request)),
    ...chatAbilities(engine),
    answer: (request) =>
      engine.inTurn(() => {
        refuseImages(request.images)
        return answer(request)
      }),
    ...(splitPrompt && { splitPrompt }),
    close: () => engine.inTurn(() => model.dispose()),
  }
}

function notesOf({ settings: { reuse, branchBatchSize }, encoder }: Engine): Pick<Abilities, 'abilityNotes'> {
  const untemplated = !encoder.conversation && { chat: 'It has no chat template. Give one as chatTemplate.' }
  if (reuse === undefined && branchBatchSize === undefined) return untemplated ? { abilityNotes: untemplated } : {}
  const note = 'reuse and branchBatchSize had no effect, since only the shared-document gate shares a document'
  return {
    abilityNotes: { classify: note, scoreTokens: note, topTokens: note, generate: note, chat: note, ...untemplated },
  }
}

interface EncodedInput {
  tokens: Token[]
  options: Token[][]
}

function encodeInput(engine: Engine, input: ClassifyInput, worded?: Prompt): EncodedInput {
  refuseImages(input.images)
  const prompt = worded ?? classifyPrompt(input)
  const tokens = engine.encoder.whole(prompt.prefix + prompt.suffix)
  engine.refuseOverflow(tokens.length)
  return { tokens, options: engine.encoder.replyTokens(prompt) }
}

function refuseImages(images: Image[] | undefined): void {
  if (images?.length) throw new DoesNotFitError('node-llama-cpp takes no images')
}

async function generate(engine: Engine, { prompt, answerPrefix, maxTokens }: GenerateRequest): Promise<GenerateReply> {
  checkValue('generate: prompt', prompt, is.text)
  checkValue('generate: maxTokens', maxTokens, is.positiveCount)
  const input = engine.encoder.whole(prompt, answerPrefix)
  engine.refuseOverflow(input.length + maxTokens, `the prompt, with ${maxTokens} for the reply,`)
  const sequence = await engine.fresh(input.length + maxTokens)

  const start = performance.now()
  const tokens: Token[] = []
  const tokenTimesMs: number[] = []
  for await (const token of sequence.evaluate(await engine.prefillMost(sequence, input), { temperature: 0 })) {
    tokenTimesMs.push(performance.now() - start)
    if (tokens.push(token) === maxTokens) break
    engine.signal.throwIfAborted()
  }
  const text = engine.model.detokenize(tokens, false, input)
  const { vramBytes } = engine
  return { text, promptTokens: input.length, tokens, tokenTimesMs, ...(vramBytes > 0 && { peakVramBytes: vramBytes }) }
}
