import { availableParallelism } from 'node:os'
import { loadPeer, peerVersions } from '../../formats/peer.ts'
import { cpuDevice } from '../cpu.ts'
import { noGpuError } from '../device.ts'
import type { Host } from './host.ts'
import type { TransformersJsOptions } from './options.ts'
import { openPipeline } from './pipeline.ts'

const LIBRARY = '@huggingface/transformers'

/** Transformers.js in this process, on its own onnxruntime-node. */
export function processHost({ threads }: TransformersJsOptions): Host {
  return {
    runtime: async () => peerVersions(LIBRARY, 'onnxruntime-node'),
    async open({ task, folder, options }, { device }) {
      const library = await loadPeer(LIBRARY, 'transformersJs()', () => import('@huggingface/transformers'))
      if (device.kind !== 'cpu') throw noGpuError(device, 'this pipeline runs on the CPU')
      const session_options = {
        intraOpNumThreads: threads ?? availableParallelism(),
        ...(options.session_options as object),
      }
      const pipeline = await openPipeline(library, {
        task,
        model: folder,
        options: { ...options, session_options, device: 'cpu', local_files_only: true },
      })
      return { pipeline, device: cpuDevice(), close: () => pipeline.dispose() }
    },
  }
}
