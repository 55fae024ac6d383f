import { availableParallelism } from 'node:os'
import { basename } from 'node:path'
import { runtimeVersion } from '../../formats/peer.ts'
import type { Backend } from '../backend.ts'
import { partsOf } from '../gguf-file.ts'
import { withOtherFile } from '../other-file.ts'
import { openLlamaCpp } from './abilities.ts'
import { checkLlamaOptions, DEFAULT_BATCH_SIZE, kvTypes, type LlamaCppOptions, type LlamaSettings } from './options.ts'

export { findLlamaGpu } from './placement.ts'

/** A GGUF language model on llama.cpp, through the optional package node-llama-cpp. */
export function llamaCpp(options: LlamaCppOptions): Backend {
  checkLlamaOptions(options)
  return describe({ ...options })
}

function describe(settings: LlamaSettings): Backend {
  const { model, name = defaultName(settings), device = settings.gpuLayers ? 'gpu' : undefined, ...rest } = settings
  const vary = (label: string, change: Partial<LlamaSettings>): [string, Backend] => [
    label,
    describe({ ...settings, ...change, name: `${name}, ${label}` }),
  ]
  const backend: Backend = {
    name,
    ...(device && { device }),
    open: (context) => openLlamaCpp(settings, context),

    identity: () => ({ ...runtimeVersion('node-llama-cpp'), files: partsOf(model), settings: rest }),

    variations() {
      const batchSize = (settings.batchSize ?? DEFAULT_BATCH_SIZE) > 32 ? 32 : DEFAULT_BATCH_SIZE
      const threads = (settings.threads ?? availableParallelism()) > 1 ? 1 : 2
      return Object.fromEntries([
        vary(`batch size ${batchSize}`, { batchSize }),
        // Two threads that wait for each other on one core take very long.
        ...(threads <= availableParallelism() ? [vary(threads === 1 ? '1 thread' : '2 threads', { threads })] : []),
        ...(settings.reuse === 'decision-context' ? [] : [vary('split at a third', { splitAt: 1 / 3 })]),
      ])
    },
  }
  return withOtherFile(backend, (path) => describe({ ...settings, model: path, name: basename(path) }))
}

function defaultName(settings: LlamaSettings): string {
  const { key, value } = kvTypes(settings)
  const kv = settings.kvType && `${key === value ? key : `${key}/${value}`} KV`
  return [basename(settings.model), kv, settings.reuse].filter(Boolean).join(', ')
}
