// All that touches a pipeline object. It imports nothing, and takes and gives plain data, so it also runs in a page.
import type * as TransformersJs from '@huggingface/transformers'

/** The arguments of `pipeline()`. */
export interface PipelineSetup {
  task: string
  model: string
  options: Record<string, unknown>
}

export interface PipelineFacts {
  /** The files that it read, each relative to the model's folder. */
  files: string[]
  /** What its model generates with, from config.json and generation_config.json. */
  generation: Record<string, unknown>
  /** Where it cuts a reply, unless a call says otherwise. */
  maxNewTokens: number | null
  /** `maxLength` is where it cuts a text. */
  tokenizer?: {
    maxLength: number | null
    size: number
    padsLeft: boolean
    hasTemplate: boolean
    addsSpecials: boolean
    /** The tokens that it leaves out of a reply. */
    specials: string[]
    bos: number | null
    eos: number | null
  }
  /** `window` is the most samples that the model hears at once. */
  audio?: { rate: number; window: number | null }
}

/** A tensor. Floats of any width come as float32. */
export interface PlainTensor {
  data: Float32Array | Int8Array | Uint8Array
  dims: number[]
}

/** `images` are encoded files, and stand for the first argument. */
export interface PipelineCall {
  args: unknown[]
  images?: Uint8Array[]
}

export interface PipelineResult {
  output: unknown
  /** What the model gave the pipeline, in each of its runs. */
  logits: PlainTensor[]
}

export interface PipelineWriting {
  output: unknown
  prompt: number[]
  tokens: number[]
  timesMs: number[]
  /** The number of tokens after which the logits first held a NaN. */
  nanAfter: number | null
}

/** Each argument and result is JSON, in which a Float32Array, an Int8Array or a Uint8Array may stand. */
export interface Pipeline {
  describe(): Promise<PipelineFacts>
  call(request: PipelineCall): Promise<PipelineResult>
  /** The tokens of each text or pair, uncut. */
  encode(texts: string[][], addSpecials: boolean): Promise<number[][]>
  decode(tokens: number[], options: Record<string, boolean>): Promise<string>
  /** The model's logits for pairs of texts, which no pipeline takes. */
  scorePairs(pairs: string[][]): Promise<PlainTensor>
  /** Whether hiding all but a text's first token leaves the model's outputs as they were. */
  ignoresMask(text: string): Promise<boolean>
  renderChat(messages: unknown[], options: Record<string, unknown>): Promise<string>
  /** One call of a text-generation pipeline. It stops once its text holds one of `stops`. */
  write(input: unknown, options: Record<string, unknown>, stops: string[]): Promise<PipelineWriting>
  /** The logits after `tokens`. With `resume`, all but the last of them are in the cache from the call before. */
  nextLogits(tokens: number[], resume: boolean): Promise<Float32Array>
  endProfiling(): Promise<void>
  dispose(): Promise<void>
}

type Library = typeof TransformersJs
interface LoadedPipeline {
  model: TransformersJs.PreTrainedModel
  tokenizer: TransformersJs.PreTrainedTokenizer
  processor: TransformersJs.Processor | null
  _default_generation_config?: { max_new_tokens?: number }
  dispose(): Promise<void>
}
type Options = Record<string, unknown>

/** With these, the logits reach a processor as the model gave them. */
const UNADJUSTED = {
  do_sample: false,
  repetition_penalty: null,
  no_repeat_ngram_size: null,
  bad_words_ids: null,
  min_length: null,
  min_new_tokens: null,
  forced_bos_token_id: null,
  forced_eos_token_id: null,
  suppress_tokens: null,
  begin_suppress_tokens: null,
  guidance_scale: null,
}

export async function openPipeline(library: Library, { task, model: name, options }: PipelineSetup): Promise<Pipeline> {
  const files = new Set<string>()
  const progress_callback = (event: TransformersJs.ProgressInfo): unknown =>
    event.status === 'done' && files.add(event.file)
  const pipe = (await library.pipeline(task as TransformersJs.PipelineType, name, {
    ...options,
    progress_callback,
  })) as unknown as LoadedPipeline
  const { model, tokenizer } = pipe
  const run = pipe as unknown as (...args: unknown[]) => Promise<unknown>

  const plain = (tensor: TransformersJs.Tensor): PlainTensor => ({
    data: (tensor.type.startsWith('float') ? tensor.to('float32') : tensor).data as PlainTensor['data'],
    dims: [...tensor.dims],
  })
  const int64 = (values: number[]): TransformersJs.Tensor =>
    new library.Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length])

  // A pipeline calls the model itself, and `generate` does not, so a long generation keeps no logits.
  let seen: PlainTensor[] = []
  const callModel = model._call.bind(model)
  model._call = async (inputs) => {
    const outputs = (await callModel(inputs)) as { logits?: TransformersJs.Tensor }
    if (outputs.logits) seen.push(plain(outputs.logits))
    return outputs
  }

  let cache: { dispose(): Promise<void> } | undefined
  async function dropCache(): Promise<void> {
    await cache?.dispose()
    cache = undefined
  }

  return {
    describe: async () => factsOf(pipe, [...files]),

    async call({ args, images }) {
      const blobs = images?.map((bytes) => new Blob([bytes as BlobPart]))
      seen = []
      const output = await run(...(blobs ? [blobs, ...args] : args))
      return { output: output instanceof library.Tensor ? plain(output) : output, logits: seen }
    },

    encode: async (texts, add_special_tokens) =>
      texts.map(([text, text_pair]) => tokenizer.encode(text!, { text_pair, add_special_tokens })),

    decode: async (tokens, how) => (tokens.length === 0 ? '' : tokenizer.decode(tokens, how)),

    async scorePairs(pairs) {
      const [first, second] = [0, 1].map((side) => pairs.map((pair) => pair[side]!))
      const inputs = tokenizer(first!, { text_pair: second, padding: true, truncation: true })
      return plain(((await callModel(inputs)) as { logits: TransformersJs.Tensor }).logits)
    },

    async ignoresMask(text) {
      const inputs = tokenizer(text)
      const hidden = int64(Array.from({ length: inputs.input_ids.size }, (_, at) => Number(at === 0)))
      const valuesFor = async (feeds: object): Promise<PlainTensor['data']> =>
        plain(Object.values((await callModel(feeds)) as Record<string, TransformersJs.Tensor>)[0]!).data
      const [whole, masked] = [await valuesFor(inputs), await valuesFor({ ...inputs, attention_mask: hidden })]
      return whole.every((value, at) => value === masked[at])
    },

    renderChat: async (messages, how) =>
      tokenizer.apply_chat_template(messages as TransformersJs.Message[], {
        add_generation_prompt: true,
        ...how,
        tokenize: false,
      }),

    async write(input, how, stops) {
      const start = performance.now()
      const written: Omit<PipelineWriting, 'output'> = { prompt: [], tokens: [], timesMs: [], nanAfter: null }
      const put = ([ids]: bigint[][]): void => {
        if (written.prompt.length === 0) written.prompt = ids!.map(Number)
        else {
          written.tokens.push(Number(ids![0]))
          written.timesMs.push(performance.now() - start)
        }
      }
      const watch = ([ids]: bigint[][], logits: TransformersJs.Tensor): TransformersJs.Tensor => {
        if ((logits.data as Float32Array).some(Number.isNaN)) written.nanAfter ??= ids!.length
        return logits
      }
      const hasStopped = (): boolean[] => {
        const text = stops.length > 0 ? tokenizer.decode(written.tokens, { skip_special_tokens: true }) : ''
        return [written.nanAfter !== null || stops.some((stop) => text.includes(stop))]
      }
      const hooks = { streamer: { put, end() {} }, logits_processor: [watch], stopping_criteria: [hasStopped] }
      const output = await run(input, { ...how, ...hooks })
      return { output, ...written }
    },

    async nextLogits(tokens, resume) {
      if (!resume) await dropCache()
      let row: Float32Array | undefined
      const keep = (_: unknown, logits: TransformersJs.Tensor): TransformersJs.Tensor => {
        row = Float32Array.from(logits.data as Float32Array)
        return logits
      }
      const step: Options = {
        ...UNADJUSTED,
        input_ids: int64(tokens),
        attention_mask: int64(tokens.map(() => 1)),
        ...(cache && { past_key_values: cache }),
        max_new_tokens: 1,
        return_dict_in_generate: true,
        logits_processor: [keep],
      }
      cache = ((await model.generate(step)) as unknown as { past_key_values: typeof cache }).past_key_values
      return row!
    },

    async endProfiling() {
      for (const session of Object.values(model.sessions) as { endProfiling(): void }[]) session.endProfiling()
    },

    async dispose() {
      await dropCache()
      await pipe.dispose()
    },
  }
}

function factsOf(pipe: LoadedPipeline, files: string[]): PipelineFacts {
  const { model, tokenizer, processor } = pipe
  const sound = processor?.feature_extractor?.config as { sampling_rate?: number; n_samples?: number } | undefined
  const generation: unknown = model.can_generate ? model._prepare_generation_config(null!, {}) : {}
  return {
    files,
    generation: JSON.parse(JSON.stringify(generation)) as Options,
    maxNewTokens: pipe._default_generation_config?.max_new_tokens ?? null,
    ...(tokenizer && {
      tokenizer: {
        // A tokenizer with no limit of its own says 1e30.
        maxLength: tokenizer.model_max_length < 1e9 ? (tokenizer.model_max_length as number) : null,
        size: tokenizer._tokenizer.model!.tokens_to_ids.size,
        padsLeft: tokenizer.padding_side === 'left',
        hasTemplate: Boolean(tokenizer.chat_template),
        bos: tokenizer.bos_token_id ?? null,
        eos: tokenizer.eos_token_id ?? null,
        specials: (tokenizer._tokenizer as unknown as { special_tokens: string[] }).special_tokens,
        addsSpecials: Boolean(tokenizer.add_bos_token || tokenizer.add_eos_token),
      },
    }),
    ...(sound?.sampling_rate && { audio: { rate: sound.sampling_rate, window: sound.n_samples ?? null } }),
  }
}
