import { readFile } from 'node:fs/promises'
import { fieldReader } from './fields.ts'

type TensorHolder = 'model' | 'function' | 'graph' | 'node' | 'attribute' | 'sparse'

/** The fields of each message in onnx.proto that lead to a tensor. */
const LEADS: Record<TensorHolder, Record<number, TensorHolder | 'tensor'>> = {
  model: { 7: 'graph', 25: 'function' },
  function: { 7: 'node' },
  graph: { 1: 'node', 5: 'tensor', 15: 'sparse' },
  node: { 5: 'attribute' },
  attribute: { 5: 'tensor', 6: 'graph', 10: 'tensor', 11: 'graph', 22: 'sparse', 23: 'sparse' },
  sparse: { 1: 'tensor', 2: 'tensor' },
}
const EXTERNAL_DATA = 13

/** The files that hold a model's tensors, from its folder. A file that cannot be read has none: the runtime says why. */
export async function readExternalFiles(path: string): Promise<string[]> {
  const field = await fieldReader()
  const locations = (message: Buffer, kind: TensorHolder | 'tensor'): string[] =>
    kind === 'tensor'
      ? field(message, EXTERNAL_DATA)
          .filter((entry) => field(entry, 1).join() === 'location')
          .map((entry) => field(entry, 2).join())
      : Object.entries(LEADS[kind]).flatMap(([id, inner]) =>
          field(message, Number(id)).flatMap((one) => locations(one, inner)),
        )
  try {
    const found = locations(await readFile(path), 'model')
    return [...new Set(found.map((location) => location.replace(/^(\.\/)+/, '')))]
  } catch {
    return []
  }
}
