import { availableParallelism } from 'node:os'
import { messageOf } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { loadPeer, peerVersions } from '../../formats/peer.ts'
import type { Graph } from '../onnx/graph.ts'
import { loadOnDevice } from '../onnx/placement.ts'
import { refuseUnread, SESSION_OPTIONS } from '../onnx/providers.ts'
import type { Host } from './host.ts'
import { LIBRARY, NAME, refusal, type TransformersJsOptions } from './options.ts'
import { openPipeline, type Pipeline } from './pipeline.ts'

/** Transformers.js in this process, on its own onnxruntime-node. */
export function processHost({ model, threads, allowOnCpu, pipelineOptions }: TransformersJsOptions): Host {
  const own = pipelineOptions?.session_options ?? {}
  refuseUnread(`${NAME}: session_options`, own, SESSION_OPTIONS, 'onnxruntime-node')
  if (threads && (own.intraOpNumThreads ?? threads) !== threads)
    throw refusal('threads and session_options.intraOpNumThreads are one setting, and differ. Give one.')
  // The runtime's own default counts the machine's cores, not those that this process may use.
  const sessionOptions = { intraOpNumThreads: threads ?? availableParallelism(), logSeverityLevel: 4, ...own }

  return {
    runtime: async () => peerVersions(LIBRARY, 'onnxruntime-node'),
    async open(launch, { device: request }) {
      const { task, folder, options } = launch
      const library = await loadPeer(LIBRARY, `${NAME}()`, () => import('@huggingface/transformers'))
      let pipeline!: Pipeline

      // The pipeline stands in for a graph, so that its device is chosen and proven as that of onnx() is.
      async function load({ executionProviders, ...session }: Record<string, unknown>): Promise<Graph> {
        const [device] = executionProviders as string[]
        const onGpu = device !== 'cpu'
        const session_options = onGpu ? withOwnProfiles(session) : session
        const setup = { task, model: folder, options: { ...options, session_options, device, local_files_only: true } }
        const opened = await openPipeline(library, setup).catch((error: unknown) => {
          throw onGpu
            ? error
            : refusal(`${showPath(model)} does not load for ${task}: ${printable(messageOf(error), 300)}`)
        })
        try {
          if (onGpu) await launch.trial(opened).then(() => opened.endProfiling())
        } catch (error) {
          await opened.dispose()
          throw error
        }
        pipeline = opened
        return { inputs: [], outputs: [], run: async () => ({}), endProfiling() {}, release: () => opened.dispose() }
      }
      const { device } = await loadOnDevice(load, request, { sessionOptions, allowOnCpu })
      // A pipeline has no such option.
      const note = device.note?.replace('. exampleFeeds chooses that run', '')
      return { pipeline, device: given({ ...device, note }), close: () => pipeline.dispose() }
    },
  }
}

/** A profile is named by the time, so two graphs could write one file. The library copies these options for each. */
function withOwnProfiles(session: Record<string, unknown>): Record<string, unknown> {
  let count = 0
  return {
    ...session,
    get profileFilePrefix() {
      return `${session.profileFilePrefix as string}-${count++}`
    },
  }
}
