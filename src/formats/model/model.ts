import { GateInputError } from '../../base/errors.ts'
import { formatCount, printable } from '../../base/text.ts'
import { showPath } from '../files.ts'

/** Where a tensor lies on disk. */
export interface ModelTensor {
  name: string
  /** As its format names it: `Q4_K`, `BF16`, `F8_E4M3`. A ggml type that is not known here is `TYPE_` and its id. */
  type: string
  /** The outermost first, in both formats. GGUF stores them the other way round. */
  dims: number[]
  path: string
  /** From the start of the file. */
  offset: number
  byteLength: number
}

/** The headers of a model's files. It holds no tensor's bytes, and no open file. */
export interface Model {
  format: 'gguf' | 'safetensors'
  byteOrder: 'little' | 'big'
  /** One file, or each part of a split or sharded model. */
  files: { path: string; byteLength: number }[]
  /** A GGUF's 64-bit integers are bigints. */
  metadata: Map<string, unknown>
  /** In the order in which they lie on disk. */
  tensors: ModelTensor[]
}

/** Gives the path of another part of a model, from its name relative to the first. */
export type Locate = (name: string) => string | Promise<string>

export function malformed(path: string, cause: string): GateInputError {
  return new GateInputError(`cannot read ${showPath(path)}: ${cause}`)
}

export function showTensor(name: string): string {
  return `tensor "${printable(name, 100)}"`
}

export function byPosition(one: ModelTensor, other: ModelTensor): number {
  return one.offset - other.offset || one.byteLength - other.byteLength
}

/** Throws when a file's tensors, sorted by position, overlap or pass its end. */
export function checkRanges(tensors: readonly ModelTensor[], fileLength: number): void {
  let previous: ModelTensor | undefined
  for (const tensor of tensors) {
    if (tensor.byteLength === 0) continue
    const end = tensor.offset + tensor.byteLength
    if (end > fileLength) {
      const sizes = `ends at byte ${formatCount(end)}, and the file has ${formatCount(fileLength)}`
      throw malformed(tensor.path, `it is cut short: ${showTensor(tensor.name)} ${sizes}`)
    }
    if (previous && tensor.offset < previous.offset + previous.byteLength) {
      throw malformed(tensor.path, `${showTensor(tensor.name)} overlaps ${showTensor(previous.name)}`)
    }
    previous = tensor
  }
}

export function checkUniqueNames(tensors: readonly ModelTensor[]): void {
  const names = new Set<string>()
  for (const { name, path } of tensors) {
    if (names.has(name)) throw malformed(path, `${showTensor(name)} is repeated`)
    names.add(name)
  }
}
