import { listNames } from '../../base/text.ts'
import { canDequantize, dequantize, leastStep, spanOf } from '../gguf/dequantize.ts'
import { ggmlType } from '../gguf/types.ts'
import type { Model, ModelTensor } from '../model/model.ts'
import type { DiffFindings, ModelDifference } from './difference.ts'
import { diffValues } from './values.ts'
import { type OpenFiles, plainReader, type Weight } from './weight.ts'
import type { WeightPair } from './weights.ts'

/** What quantizing or splitting a file sets. */
const OF_THE_FILE = /^(split\.|quantize\.|general\.(file_type|quantization_version|quantized_by|alignment)$)/
/** Names, licences and the like, which no runtime reads. */
const DESCRIPTIVE = /^general\.(?!architecture$|type$|sampling\.)/

const AREA_OF: [RegExp, ModelDifference['area']][] = [
  [/^tokenizer\.chat_template/, 'chat template'],
  [/^tokenizer\./, 'tokenizer'],
  [/\.output_labels$/, 'labels'],
  [/^clip\..*image_(mean|std|size)$/, 'preprocessing'],
]

export const decidesOutputs = (key: string): boolean => !OF_THE_FILE.test(key) && !DESCRIPTIVE.test(key)

/** Adds the keys that differ, and gives the tensors in pairs. */
export function diffGguf(reference: Model, candidate: Model, found: DiffFindings, files: OpenFiles): WeightPair[] {
  const described: string[] = []
  for (const key of new Set([...reference.metadata.keys(), ...candidate.metadata.keys()])) {
    if (OF_THE_FILE.test(key)) continue
    const differences = diffValues(key, reference.metadata.get(key), candidate.metadata.get(key))
    const area = AREA_OF.find(([pattern]) => pattern.test(key))?.[1] ?? 'settings'
    if (decidesOutputs(key)) found.differences.push(...differences.map((one) => ({ ...one, area })))
    else if (differences.length > 0) described.push(key)
  }
  if (described.length > 0) found.notes.push(`keys that only describe the model differ too: ${listNames(described)}`)

  const [ours, theirs] = [reference, candidate].map(
    (model) => new Map(model.tensors.map((tensor) => [tensor.name, weightOf(tensor, model, files)])),
  )
  // Without an output matrix, llama.cpp uses the embeddings.
  const find = (weights: Map<string, Weight>, name: string): Weight | undefined =>
    weights.get(name) ?? (name === 'output.weight' ? weights.get('token_embd.weight') : undefined)
  return Array.from(new Set([...ours!.keys(), ...theirs!.keys()]), (where) => ({
    where,
    reference: find(ours!, where),
    candidate: find(theirs!, where),
  }))
}

function weightOf({ name, type, dims, path, offset }: ModelTensor, { byteOrder }: Model, files: OpenFiles): Weight {
  if (byteOrder === 'big') return { name, type: `big-endian ${type}`, dims }
  const bytes = files.from(path, offset)
  if (!canDequantize(type)) return { name, type, dims, read: plainReader(type, bytes) }
  const { blockBytes, blockElements } = ggmlType(type)!
  const read: Weight['read'] = (start, count) => {
    const first = Math.floor(start / blockElements)
    const blocks = Math.ceil((start + count) / blockElements) - first
    const { values, steps } = dequantize(type, bytes(first * blockBytes, blocks * blockBytes))
    const from = start - first * blockElements
    return { values: values.subarray(from, from + count), steps: steps.subarray(from, from + count) }
  }
  return { name, type, dims, read, stepRule: { span: spanOf(type), least: leastStep(type), block: blockElements } }
}
