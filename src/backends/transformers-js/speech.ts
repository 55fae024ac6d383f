import { DoesNotFitError } from '../../base/errors.ts'
import { formatCount, formatNumber } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readWav } from '../../formats/wav.ts'
import type { Transcript } from '../../kinds/transcript/read.ts'
import { drawingIn } from '../generation-config.ts'
import { noting } from '../onnx/doubts.ts'
import { generationOf, GREEDY, type Head, holdsNaN, type OpenPipeline, samplingDoubt } from './head.ts'
import { refusal } from './options.ts'

/** Only for these does the pipeline read the options of a chunk. */
const WHISPERS = ['whisper', 'lite-whisper']
const WHISPER_OPTIONS = ['chunk_length_s', 'stride_length_s', 'return_timestamps', 'force_full_sequences', 'task']
const ASSUMES_ENGLISH = 'the pipeline took the speech for English. For another language, give callOptions: { language }'

export const transcriber: Head = {
  async trial(pipeline) {
    const { rate } = (await pipeline.describe()).audio!
    return pipeline.call({ args: [new Float32Array(rate), { max_new_tokens: 2 }] })
  },

  abilities(open) {
    const { pipeline, facts, config, callOptions } = open
    if (!facts.audio) throw refusal('preprocessor_config.json states no sampling_rate')
    const { rate, window } = facts.audio
    const isWhisper = WHISPERS.includes(config.model_type as string)
    refuseUnread(open, isWhisper)
    const chunk = Number(callOptions.chunk_length_s ?? 0)
    if (window && chunk * rate > window)
      throw refusal(`callOptions.chunk_length_s is ${chunk}, and the model hears only ${window / rate} seconds of each`)

    function transcribe(path: string): Promise<string>
    function transcribe(path: string, asFormatted: true): Promise<Transcript>
    async function transcribe(path: string, asFormatted = false): Promise<Transcript> {
      const samples = await readSamples(path, rate)
      if (isWhisper && window && chunk === 0 && samples.length > window) {
        const seconds = window / rate
        throw new DoesNotFitError(
          `it lasts ${formatNumber(samples.length / rate)} seconds, and the pipeline hears the first ${seconds}. Give callOptions: { chunk_length_s: ${seconds} }`,
        )
      }
      const called = await pipeline.call({ args: [samples, { ...callOptions, ...GREEDY }] })
      if (holdsNaN(called)) throw new Error('the logits hold NaN')
      const { text, chunks } = called.output as Exclude<Transcript, string>
      return asFormatted && chunks ? { text: text.trim(), chunks } : text.trim()
    }

    const { is_multilingual: knowsMany, language } = facts.generation
    const english = Boolean(isWhisper && knowsMany && !(language ?? callOptions.language))
    const { return_timestamps: times } = callOptions
    const format = times ? { format: `return_timestamps: ${JSON.stringify(times)}` } : {}
    return noting(
      { transcribe, outputSettings: { ...format, sampling: drawingIn(generationOf(open)) } },
      { transcribe: [english && ASSUMES_ENGLISH, samplingDoubt(open)] },
    )
  },
}

function refuseUnread(open: OpenPipeline, isWhisper: boolean): void {
  const { config, callOptions } = open
  const type = String(config.model_type)
  const isUnread = (name: string): boolean =>
    !config.is_encoder_decoder || WHISPER_OPTIONS.includes(name) || (name === 'language' && type !== 'cohere_asr')
  const unread = isWhisper ? undefined : Object.keys(callOptions).find(isUnread)
  if (unread) throw refusal(`callOptions.${unread} has no effect on this model, which is not Whisper`)
  const { max_length: length, max_new_tokens: count = null } = generationOf(open)
  if (isWhisper && count === null && length === 20)
    throw refusal(
      "the model's files set no max_length, so the pipeline would end each transcript at 20 tokens. Give callOptions: { max_new_tokens }",
    )
}

/** As Transformers.js reads a file in a browser, but with no resampling, which is the app's and would not be the same here. */
async function readSamples(path: string, wanted: number): Promise<Float32Array> {
  const { rate, channels } = await readWav(path)
  if (rate !== wanted || channels.length > 2) {
    const has = rate === wanted ? `${channels.length} channels` : `${formatCount(rate)} samples a second`
    throw refusal(
      `${showPath(path)} has ${has}, and the model takes one channel at ${formatCount(wanted)}. Convert it as the app does, or with: ffmpeg -i IN -ar ${wanted} -ac 1 OUT.wav`,
    )
  }
  const [left, right] = channels as [Float32Array, Float32Array?]
  return right ? left.map((sample, at) => (sample + right[at]!) / Math.SQRT2) : left
}
