import { openPipeline, type Pipeline, type PipelineSetup } from '../../transformers-js/pipeline.ts'
import { ort } from './runtime.ts'

let pipeline: Pipeline

/** It gives the names of the pipeline's methods. */
export async function createPipeline(setup: PipelineSetup): Promise<(keyof Pipeline)[]> {
  const library = await import('@huggingface/transformers')
  // As it loads, the library points the runtime at a CDN. Left alone, the runtime looks beside its own module.
  delete ort.env.wasm.wasmPaths
  Object.assign(library.env, {
    allowLocalModels: true,
    allowRemoteModels: false,
    localModelPath: 'models',
    useBrowserCache: false,
    useWasmCache: false,
  })
  pipeline = await openPipeline(library, setup)
  return Object.keys(pipeline) as (keyof Pipeline)[]
}

export function callPipeline(name: keyof Pipeline, args: unknown[]): Promise<unknown> {
  return Reflect.apply(Reflect.get(pipeline, name), pipeline, args) as Promise<unknown>
}
