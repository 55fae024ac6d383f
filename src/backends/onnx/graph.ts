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
    throw new GateInputError(
      `${showPath(model)} is not an ONNX model that this runtime can load: ${printable(cause, 300)}`,
    )
  })
  const inputs = session.inputMetadata.map(toPort)

  function toFeed(name: string, feed: Tensor): Ort.Tensor {
    const input = inputs.find((one) => one.name === name)
    if (!input) throw unknownName('onnx', 'input', name, session.inputNames)
    const data = feedData(input, feed)
    const tensor = new ort.Tensor(input.type as 'float32', data as number[], feed.dims)
    // Where Node has Float16Array, the runtime wraps the patterns in one, which its own binding then reads as empty.
    return input.type === 'float16' ? Object.defineProperty(tensor, 'data', { value: data }) : tensor
  }

  return {
    inputs,
    outputs: session.outputMetadata.map(toPort),
    async run(feeds, outputs = [...session.outputNames]) {
      const tensors = Object.fromEntries(Object.entries(feeds).map(([name, feed]) => [name, toFeed(name, feed)]))
      const missing = session.inputNames.filter((name) => !(name in tensors))
      if (missing.length > 0) throw new GateInputError(`onnx: the model also needs the inputs ${listNames(missing)}`)
      const results = Object.entries(await session.run(tensors, outputs))
      return Object.fromEntries(results.map(([name, result]) => [name, toTensor(result)]))
    },
    endProfiling: () => session.endProfiling(),
    release: () => session.release(),
  }
}

/** float16 comes as bit patterns, whether or not this Node has Float16Array. */
function toTensor({ data, dims, type }: Ort.Tensor): Tensor {
  if (type !== 'float16') return { data, dims, type } as Tensor
  const { buffer, byteOffset, length } = data as Uint16Array
  return { data: new Uint16Array(buffer, byteOffset, length), dims, type }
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
