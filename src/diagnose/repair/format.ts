// What a file format gives the search, which knows nothing of graphs or tensors.
import type { Backend } from '../../backends/backend.ts'
import type { ModelDifference } from '../../formats/diff/difference.ts'

/** Something that the candidate can take back from the reference: a node, or a tensor. */
export interface Restorable {
  /** Its own name in the reference. Where parts outnumber the budget, those whose names differ only in digits go together. */
  name: string
  /** About how much the file grows when it is restored. */
  bytes: number
}

/** How to get the same mix from the user's own quantizer. */
export interface Recipe {
  /** The quantizer's option, such as `nodes_to_exclude` or `--tensor-type`. */
  option: string
  values: string[]
  /** Ready to paste. */
  text: string
}

/** Mixes of one pair of models. Parts are given in the order of `parts`. */
export interface Mixer {
  /** Those in which the two differ, in the model's order. */
  parts: Restorable[]
  /** Such as `.onnx`. */
  extension: string
  /** Each parent's size on disk. */
  bytes: { reference: number; candidate: number }
  /** The paths of all the files that the parents consist of. None is ever written over. */
  inputs: string[]
  /** The files that `write` may create for `path`, where that is more than `path` itself. */
  outputs?(path: string): string[]
  /** Writes the candidate with these parts of the reference, and gives its size. */
  write(restored: Restorable[], path: string): Promise<number>
  /** The candidate's backend, with all its options, on a file that `write` wrote. */
  backend(path: string): Backend
  /** The parts that must all be restored to undo it. None, where no part can. */
  partsOf(difference: ModelDifference): Restorable[]
  recipe(restored: Restorable[]): Recipe
  /** What the result should say of a mix. `damaged` are the parts that differ beyond quantization. */
  notes?(restored: Restorable[], damaged?: Restorable[]): string[]
  close?(): Promise<void>
}

/** `undefined` when the two sides are not both files of this format. It throws when they are, and cannot be mixed. */
export type RepairFormat = (
  sides: { reference: Backend; candidate: Backend },
  signal: AbortSignal,
) => Promise<Mixer | undefined>
