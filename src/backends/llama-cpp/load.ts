import { availableParallelism } from 'node:os'
import type { GgmlType, LlamaModel } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { readGguf } from '../../formats/gguf/read.ts'
import type { OpenContext } from '../backend.ts'
import type { Device } from '../device.ts'
import { resolveModelFile } from '../model-file.ts'
import { kvTypes, type LlamaSettings } from './options.ts'
import { openRuntime, placeModel } from './placement.ts'
import { withCause } from './runtime.ts'

export interface Loaded {
  model: LlamaModel
  device: Device
  threads: number
}

export async function loadModel(settings: LlamaSettings, { device: request, signal }: OpenContext): Promise<Loaded> {
  // Reading the headers first names the damage in a file, and fetches every part of a split one.
  const beside = (name: string): Promise<string> =>
    resolveModelFile(
      settings.model.replace(/[^/\\]*$/, () => name),
      signal,
    )
  const { files, metadata } = await readGguf(await resolveModelFile(settings.model, signal), beside)
  const cannotLoad = (cause: string): Error =>
    new GateInputError(`llama.cpp cannot load ${showPath(settings.model)}: ${cause}`)
  if (!metadata.has('general.architecture')) throw cannotLoad('it names no architecture, so it is not a model')

  const runtime = await openRuntime(request)
  const { llama } = runtime
  const kv = kvTypes(settings)
  const load = (): Promise<LlamaModel> =>
    withCause(
      () =>
        llama.loadModel({
          modelPath: files[0]!.path,
          gpuLayers: request.kind === 'cpu' ? 0 : (settings.gpuLayers ?? 'max'),
          // Set on the model, since that is the only way in which they reach a decision context.
          defaultContextFlashAttention: settings.flashAttention ?? 'auto',
          experimentalDefaultContextKvCacheKeyType: kv.key.toUpperCase() as keyof typeof GgmlType,
          experimentalDefaultContextKvCacheValueType: kv.value.toUpperCase() as keyof typeof GgmlType,
          loadSignal: signal,
        }),
      (cause) => (signal.aborted ? (signal.reason as Error) : cannotLoad(cause)),
    )
  return {
    ...(await placeModel(runtime, request, load)),
    threads: settings.threads ?? Math.min(availableParallelism(), llama.cpuMathCores),
  }
}
