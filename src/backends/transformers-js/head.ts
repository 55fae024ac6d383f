import type { Abilities, Awaitable, OpenContext } from '../backend.ts'
import { activeAmong, drawingIn } from '../generation-config.ts'
import type { CallOptions } from './call-options.ts'
import type { TransformersJsOptions } from './options.ts'
import type { PipelineResult, Pipeline, PipelineFacts, PlainTensor } from './pipeline.ts'

export interface OpenPipeline {
  pipeline: Pipeline
  facts: PipelineFacts
  /** Its config.json. */
  config: Record<string, unknown>
  options: TransformersJsOptions
  /** The user's, or an empty object. */
  callOptions: CallOptions
  context: OpenContext
}

/** How one of the pipeline's tasks becomes abilities. */
export interface Head {
  /** One call on a made-up input. */
  trial(pipeline: Pipeline): Promise<unknown>
  abilities(open: OpenPipeline): Awaitable<Abilities>
}

export const TRIAL_TEXT = 'The parcel came on Monday.'

/** The vectors along the last axis. */
export function rowsOf({ data, dims }: PlainTensor): number[][] {
  const width = dims.at(-1)!
  return Array.from({ length: data.length / width }, (_, row) =>
    Array.from(data.subarray(row * width, (row + 1) * width)),
  )
}

/** A pipeline takes a NaN for the first class, or leaves it out, and so hides it. */
export const holdsNaN = ({ logits }: PipelineResult): boolean => logits.some(({ data }) => data.some(Number.isNaN))

export const GREEDY = { do_sample: false }

/** The model's generation_config.json, under the app's own options. */
export const generationOf = ({ facts, callOptions }: OpenPipeline): CallOptions => ({
  ...facts.generation,
  ...callOptions,
})

/** A temperature or `top_k` in the files does nothing until the files or a call set `do_sample`. */
export function samplingDoubt(open: OpenPipeline): string | false {
  const settings = generationOf(open)
  if ('do_sample' in drawingIn(settings)) return 'it ran greedily, although do_sample is set, so that the app samples'
  const dormant = activeAmong(settings, { temperature: 1, top_k: 50 })
  return (
    !('do_sample' in open.callOptions) &&
    settings.temperature !== 0 &&
    Object.keys(dormant).length > 0 &&
    'its temperature and top_k have no effect without do_sample, and were not compared. If the app samples, give callOptions: { do_sample: true }'
  )
}
