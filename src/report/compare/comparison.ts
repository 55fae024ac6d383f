/** A run against an earlier one, its base. It is plain data and raw text. Keep report.schema.json in step with it. */
export interface BaseComparison {
  /** When the base ran. `null` when there was none to read, which `changes` then says. */
  base_created_at: string | null
  /** How many gates are in both runs. */
  compared: number
  changes: BaseChange[]
  figures: FigureChange[]
}

/**
 * - `regression`: a gate that passed now fails, does not run or is gone. Only this fails `model-gates compare`.
 * - `weakening`: a gate checks less than it did, or something else.
 * - `broken`: a case or a check that held no longer does, whatever became of its gate.
 * - `unknown`: the two reports cannot tell.
 */
export type ChangeWeight = 'regression' | 'weakening' | 'broken' | 'unknown' | 'other'

export interface BaseChange {
  weight: ChangeWeight
  /** The gate's full name. `null` for the whole run. */
  gate: string | null
  message: string
}

/** A change, before it is given its gate. */
export type Remark = [weight: ChangeWeight, message: string]

/** One figure of a gate that is in both runs. */
export interface FigureChange {
  gate: string
  /** Its limit's option, and the codec, system or types of question that it is for. */
  name: string
  of?: string | undefined
  /** `null` where that run has no such figure. */
  base: FigureSide | null
  now: FigureSide | null
}

export interface FigureSide {
  /** `null` when it was not measured. An infinite one is a string. */
  value: number | string | null
  /** `false` when it is lifted, and `null` when an earlier release did not store it. */
  limit: number | false | null
  broke: boolean
}
