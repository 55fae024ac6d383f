import type { Abilities, Awaitable, OpenContext } from '../backend.ts'
import type { CallOptions } from './call-options.ts'
import type { TransformersJsOptions } from './options.ts'
import type { Pipeline, PipelineFacts, PlainTensor } from './pipeline.ts'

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
