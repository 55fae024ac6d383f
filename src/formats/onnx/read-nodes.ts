import { readFile } from 'node:fs/promises'
import type { OnnxNode } from './write.ts'

export type NodeOutline = Omit<OnnxNode, 'attributes'>

/** The nodes of a model's main graph, in the order in which they run. A file that is no protobuf, as `.ort` is, has none. */
export async function readOnnxNodes(path: string): Promise<NodeOutline[]> {
  const { default: protobuf } = await import('protobufjs/minimal.js')
  const file = await readFile(path)

  /** The strings or messages under one field number of onnx.proto. Nothing is copied. */
  function field(message: Buffer, id: number): Buffer[] {
    const reader = protobuf.Reader.create(message)
    const found: Buffer[] = []
    while (reader.pos < reader.len) {
      const tag = reader.uint32()
      if (tag === ((id << 3) | 2)) found.push(reader.bytes() as Buffer)
      else reader.skipType(tag & 7)
    }
    return found
  }

  if (file.toString('latin1', 4, 8) === 'ORTM') return []
  return field(file, 7)
    .flatMap((graph) => field(graph, 1))
    .map((node) => ({
      op: field(node, 4).join(),
      inputs: field(node, 1).map(String),
      outputs: field(node, 2).map(String),
    }))
}
