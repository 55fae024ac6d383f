import { realpath } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import type * as Ort from 'onnxruntime-node'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import type { Tensor } from '../../base/tensor.ts'
import { listNames, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { InputPort } from '../backend.ts'
import { feedData } from './feed.ts'
import { plainTensor } from './plain-tensor.ts'

/** An input or output. A dimension that varies is a name. */
export type Port = InputPort

/** A loaded model, in this package's terms. */
export interface Graph {
  inputs: Port[]
  outputs: Port[]
  run(feeds: Record<string, Tensor>, outputs?: string[]): Promise<Record<string, Tensor>>
  endProfiling(): void
  release(): Promise<void>
}

/** `model` is a file's path, or a model's bytes. */
export async function loadGraph(model: string | Uint8Array, sessionOptions: Record<string, unknown>): Promise<Graph> {
  const ort = await loadPeer('onnxruntime-node', 'onnx()', () => import('onnxruntime-node'))
  // The runtime's own default counts the machine's cores, not those that this process may use.
  const options = { intraOpNumThreads: availableParallelism(), logSeverityLevel: 4, ...sessionOptions } as const
  const session = await ort.InferenceSession.create(model as string, options).catch(async (error: unknown) => {
    const reason = messageOf(error)
    if (typeof model !== 'string' || !reason.startsWith('Load model from')) throw error
    const cause = reason
      .replace(await realpath(model), '')
      .replace(model, '')
      .replace(/^Load model from +failed: ?/, '')
    throw notAModel(model, cause)
  })

  function toFeed({ type, data, dims }: Tensor): Ort.Tensor {
    const tensor = new ort.Tensor(type as 'float32', data as number[], dims)
    // Where Node has Float16Array, the runtime wraps the patterns in one, which its own binding then reads as empty.
    return type === 'float16' ? Object.defineProperty(tensor, 'data', { value: data }) : tensor
  }

  return graphOver({
    inputMetadata: session.inputMetadata,
    outputMetadata: session.outputMetadata,
    async run(feeds, outputs) {
      const tensors = Object.fromEntries(Object.entries(feeds).map(([name, feed]) => [name, toFeed(feed)]))
      const results = Object.entries(await session.run(tensors, outputs))
      return Object.fromEntries(results.map(([name, result]) => [name, plainTensor(result)]))
    },
    endProfiling: () => session.endProfiling(),
    release: () => session.release(),
  })
}

export function notAModel(path: string, cause: string): GateInputError {
  return new GateInputError(
    `${showPath(path)} is not an ONNX model that this runtime can load: ${printable(cause, 300)}`,
  )
}

/** A session of either runtime. It is given every input, each stored as its type is. */
interface RuntimeSession extends Pick<Graph, 'endProfiling' | 'release'> {
  inputMetadata: readonly Ort.InferenceSession.ValueMetadata[]
  outputMetadata: readonly Ort.InferenceSession.ValueMetadata[]
  run(feeds: Record<string, Tensor>, outputs: string[]): Promise<Record<string, Tensor>>
}

export function graphOver(session: RuntimeSession): Graph {
  const [inputs, outputs] = [session.inputMetadata.map(toPort), session.outputMetadata.map(toPort)]
  const inputNames = inputs.map(({ name }) => name)

  function stored(name: string, feed: Tensor): Tensor {
    const input = inputs.find((one) => one.name === name)
    if (!input) throw unknownName('onnx', 'input', name, inputNames)
    return { data: feedData(input, feed), dims: feed.dims, type: input.type }
  }

  return {
    inputs,
    outputs,
    async run(feeds, names = outputs.map(({ name }) => name)) {
      const tensors = Object.fromEntries(Object.entries(feeds).map(([name, feed]) => [name, stored(name, feed)]))
      const missing = inputNames.filter((name) => !(name in tensors))
      if (missing.length > 0) throw new GateInputError(`onnx: the model also needs the inputs ${listNames(missing)}`)
      return session.run(tensors, names)
    },
    endProfiling: () => session.endProfiling(),
    release: () => session.release(),
  }
}

function toPort(metadata: Ort.InferenceSession.ValueMetadata): Port {
  if (!metadata.isTensor) return { name: metadata.name, type: 'other', shape: [] }
  const { name, type, shape } = metadata
  return { name, type, shape: shape.map((size, axis) => (size === '' ? `axis_${axis}` : size)) }
}

/** The size of a dimension that does not vary. */
export function fixedSize({ shape }: Port, axis: number): number | undefined {
  const size = shape.at(axis)
  return typeof size === 'number' ? size : undefined
}
