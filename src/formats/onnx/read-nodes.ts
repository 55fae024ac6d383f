import { withModelFile } from '../model/bytes.ts'
import { isOrtFormat, readOutline } from './read.ts'
import type { OnnxNode } from './write.ts'

export type NodeOutline = Omit<OnnxNode, 'attributes'>

/** The nodes of a model's main graph, in the order in which they run. A file that is no protobuf, as `.ort` is, has none. */
export function readOnnxNodes(path: string): Promise<NodeOutline[]> {
  return withModelFile(path, async (file) => {
    const nodes = isOrtFormat(file) ? [] : (await readOutline(file)).graph.node
    return nodes.map(({ opType = '', input, output }) => ({ op: opType, inputs: input, outputs: output }))
  })
}
