import { availableParallelism } from 'node:os'
import type { GgmlType, LlamaModel } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import type { OpenContext } from '../backend.ts'
import type { Device } from '../device.ts'
import { openGguf } from '../gguf-file.ts'
import { kvTypes, type LlamaSettings } from './options.ts'
import { openRuntime, placeModel } from './placement.ts'
import { withCause } from './runtime.ts'

export interface Loaded {
  model: LlamaModel
  device: Device
  threads: number
}

export async function loadModel(settings: LlamaSettings, { device: request, signal }: OpenContext): Promise<Loaded> {
  const { files, metadata } = await openGguf(settings.model, signal)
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
