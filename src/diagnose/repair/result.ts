import type { ModelDifference } from '../../formats/diff/difference.ts'
import type { AgreementResult } from '../../gates/agreement/gate.ts'
import type { Recipe } from './format.ts'

export interface RepairRow {
  name: string
  bytes: number
  /** For each case, or each position of a text. `null` when it was not measured. */
  ms: number | null
  /** Its figures on all the cases. Empty for the reference. */
  measured: AgreementResult['measured']
}

export interface RepairResult {
  /** The mix passes the gate on the cases that were held out, and on all the cases. Only then is it written. */
  pass: boolean
  /** Where it was written, or `null`. */
  out: string | null
  /** Of the mix, with its external data. */
  bytes: number
  /** The nodes, tensors or settings that it takes from the reference, by their names there. */
  restored: string[]
  /** What `diffModels` finds in the candidate, and the mix still has. It does not change `pass`. */
  differences: ModelDifference[]
  /** How many runs of the gate it took. */
  evaluations: number
  /** The gate on the mix, with the cases that the search did not see. */
  heldOut: AgreementResult
  /** The gate on the mix, with all the cases. `null` when `heldOut` is red. */
  gate: AgreementResult | null
  /** The ids of the cases in each half. */
  cases: { search: string[]; heldOut: string[] }
  sizes: Record<'reference' | 'candidate' | 'repaired', RepairRow>
  /** The mix had to grow to over four fifths of the reference's size. */
  nearReference: boolean
  /** How to get the same mix from the quantizer that made the candidate. */
  recipe: Recipe
  /** At most 25 lines. */
  message: string
  notes: string[]
  seed: number
}
