import { isRecord } from '../../base/errors.ts'
import type { NodeProto } from '../../formats/onnx/schema.ts'
import { type OnnxTensor, rawByteLength, readRawValues } from '../../formats/onnx/tensors.ts'
import { readsOf, type Wiring } from './wiring.ts'

const COMPARED_AT_ONCE = 2 ** 23

/** What some nodes compute, without the names that are only theirs. */
export interface Formula {
  text: string
  /** In the order in which `text` mentions them, by their names in the file. */
  constants: [name: string, OnnxTensor][]
}

/** `nodes` are in running order. */
export function formulaOf({ weights }: Wiring, nodes: NodeProto[], outputs: string[]): Formula {
  const constants: Formula['constants'] = []
  const inner = new Map<string, unknown>()
  const constant = (name: string, tensor: OnnxTensor): unknown => {
    constants.push([name, tensor])
    return [tensor.dataType, tensor.dims, tensor.stringData]
  }
  const valueOf = (name: string): unknown =>
    inner.get(name) ?? (weights.has(name) ? constant(name, weights.get(name)!) : name)

  const steps: unknown[] = []
  for (const node of nodes) {
    const { opType, domain = '', overload, attribute, input, output } = node
    const literal = opType === 'Constant' ? attribute[0]?.t : undefined
    if (literal) {
      inner.set(output[0]!, constant(output[0]!, literal))
      continue
    }
    const attributes = JSON.stringify(
      attribute.toSorted((a, b) => a.name!.localeCompare(b.name!)),
      (key, value: unknown) => {
        if (isRecord(value) && 'floatData' in value) return constant(String(value.name), value as unknown as OnnxTensor)
        return ['docString', 'metadataProps', 'valueInfo'].includes(key) ? undefined : value
      },
    )
    const captured = readsOf(node).slice(input.filter(Boolean).length)
    steps.push([opType, domain.replace(/^ai\.onnx$/, ''), overload, attributes, [...input, ...captured].map(valueOf)])
    for (const [at, name] of output.entries()) if (name) inner.set(name, `${steps.length}.${at}`)
  }
  return { text: JSON.stringify([steps, outputs.map(valueOf)]), constants }
}

export async function areAlike(a: Formula, b: Formula): Promise<boolean> {
  if (a.text !== b.text) return false
  for (const [at, [, ours]] of a.constants.entries()) {
    const theirs = b.constants[at]![1]
    // Varints must be read whole.
    const step = [ours, theirs].some(({ stored }) => stored?.field.includes('int')) ? Infinity : COMPARED_AT_ONCE
    for (let start = 0; start < (rawByteLength(ours) ?? 0); start += step) {
      const range = { start, end: start + step }
      if (Buffer.compare(await readRawValues(ours, range), await readRawValues(theirs, range)) !== 0) return false
    }
  }
  return true
}
