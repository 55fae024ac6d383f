import { realpath } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import type * as Ort from 'onnxruntime-node'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { isTensor, isTypedArray, type Tensor } from '../../base/tensor.ts'
import { describeValue, listNames, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { loadPeer } from '../../formats/peer.ts'

/** An input or output. A dimension that varies is a name. */
export interface Port {
  name: string
  type: string
  shape: readonly (number | string)[]
}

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
    if (!isTensor(feed))
      throw new GateInputError(`onnx: input ${printable(name)} must be { data, dims }, not ${describeValue(feed)}`)
    if (input.type === 'float16' && !isTypedArray(feed.data)) {
      throw new GateInputError(
        `onnx: input ${printable(name)} is float16, so its data must be a Uint16Array of bit patterns`,
      )
    }
    return new ort.Tensor((feed.type ?? input.type) as 'float32', feed.data as number[], feed.dims)
  }

  return {
    inputs,
    outputs: session.outputMetadata.map(toPort),
    async run(feeds, outputs = [...session.outputNames]) {
      const tensors = Object.fromEntries(Object.entries(feeds).map(([name, feed]) => [name, toFeed(name, feed)]))
      const missing = session.inputNames.filter((name) => !(name in tensors))
      if (missing.length > 0) throw new GateInputError(`onnx: the model also needs the inputs ${listNames(missing)}`)
      const results = Object.entries(await session.run(tensors, outputs))
      return Object.fromEntries(results.map(([name, { data, dims, type }]) => [name, { data, dims, type } as Tensor]))
    },
    endProfiling: () => session.endProfiling(),
    release: () => session.release(),
  }
}

function toPort(metadata: Ort.InferenceSession.ValueMetadata): Port {
  return metadata.isTensor ? metadata : { name: metadata.name, type: 'other', shape: [] }
}

/** The size of a dimension that does not vary. */
export function fixedSize({ shape }: Port, axis: number): number | undefined {
  const size = shape.at(axis)
  return typeof size === 'number' ? size : undefined
}
