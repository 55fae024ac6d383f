import type * as Ort from 'onnxruntime-web'
import type { Tensor } from '../../../base/tensor.ts'
import { plainTensor } from '../../onnx/plain-tensor.ts'
import { ort } from './runtime.ts'

export interface PageSession extends Pick<Ort.InferenceSession, 'inputMetadata' | 'outputMetadata'> {
  id: number
}

const sessions: (Ort.InferenceSession | undefined)[] = []

export async function createSession(url: string, options: Record<string, unknown>): Promise<PageSession> {
  const session = await ort.InferenceSession.create(url, options)
  const { inputMetadata, outputMetadata } = session
  return { id: sessions.push(session) - 1, inputMetadata, outputMetadata }
}

/** float16 comes and goes as bit patterns. */
export async function runSession(
  id: number,
  feeds: Record<string, Tensor>,
  outputs: string[],
): Promise<Record<string, Tensor>> {
  const tensors = Object.entries(feeds).map(([name, { type, data, dims }]): [string, Ort.Tensor] => [
    name,
    new ort.Tensor(type as 'float32', data as number[], dims),
  ])
  const results = await sessions[id]!.run(Object.fromEntries(tensors), outputs)
  return Object.fromEntries(Object.entries(results).map(([name, result]) => [name, plainTensor(result)]))
}

export async function releaseSession(id: number): Promise<void> {
  await sessions[id]?.release()
  sessions[id] = undefined
}
