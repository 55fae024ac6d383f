import type { AbilityName } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import type { Outcome } from '../engine/result.ts'
import type { ContractSamples } from './samples.ts'

export interface RungContext {
  /** A rung may use those in its `needs`. */
  abilities: Required<Abilities>
  samples: Required<ContractSamples>
  /** The option `abilities`. */
  promised: AbilityName[]
  independent: boolean
  maxError: number
  maxRepeatError: number
}

/** One step of the ladder. */
export interface Rung {
  name: string
  needs: AbilityName[]
  /** The rungs that must pass before this one means anything. */
  restsOn?: Rung[]
  /** Passing it proves nothing about the model's outputs. */
  preparatory?: boolean
  /** What to do when it fails. */
  next: string
  /** Returns what was checked, or throws what is wrong. */
  check(context: RungContext): Promise<string | Outcome>
}

export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Error(otherwise)
}
