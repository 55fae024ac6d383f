import { readFile } from 'node:fs/promises'
import { fieldReader } from './fields.ts'
import type { OnnxNode } from './write.ts'

export type NodeOutline = Omit<OnnxNode, 'attributes'>

/** The nodes of a model's main graph, in the order in which they run. A file that is no protobuf, as `.ort` is, has none. */
export async function readOnnxNodes(path: string): Promise<NodeOutline[]> {
  const field = await fieldReader()
  const file = await readFile(path)
  if (file.toString('latin1', 4, 8) === 'ORTM') return []
  return field(file, 7)
    .flatMap((graph) => field(graph, 1))
    .map((node) => ({
      op: field(node, 4).join(),
      inputs: field(node, 1).map(String),
      outputs: field(node, 2).map(String),
    }))
}
