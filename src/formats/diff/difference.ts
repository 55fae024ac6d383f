import { printable } from '../../base/text.ts'

/** In the order in which differences are listed. */
export const AREAS = [
  'weights',
  'graph',
  'settings',
  'chat template',
  'tokenizer',
  'labels',
  'preprocessing',
  'inputs and outputs',
] as const

export interface ModelDifference {
  /** It holds the setting's, tensor's or node's own name. */
  where: string
  /** What each side has there, in words. A number is written as JSON would write it. */
  reference: string
  candidate: string
  area: (typeof AREAS)[number]
  /** In an ONNX graph: the reference's name for the node that differs, or that reads the weight. */
  node?: string
}

/** What the comparison of a part of two models adds to. */
export interface DiffFindings {
  differences: ModelDifference[]
  notes: string[]
}

/** A model's main file, and the way to its other files. */
export interface ModelSource {
  path: string
  /** Its other files are on this machine only once they have been located. */
  isRemote?: boolean
  /** Another part, or external data, by its name from the main file's folder. */
  locate(name: string): string | Promise<string>
  /** A file such as config.json. `undefined` when there is none, and `null` when that cannot be told. */
  beside(name: string): Promise<string | undefined | null>
}

export const ABSENT = 'absent'

export function differenceLine({ where, reference, candidate }: ModelDifference): string {
  return `  ${printable(where, 160)}: ${printable(reference, 120)} → ${printable(candidate, 120)}`
}
