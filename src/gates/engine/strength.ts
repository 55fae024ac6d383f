import { readChoice } from '../../backends/device.ts'
import { GateInputError } from '../../base/errors.ts'
import type { Strength } from './result.ts'
import { readShard } from './shard.ts'

/** A gate's options for its healthy run, and for one more run with each fault. */
export interface Planting<Options> {
  /** The same gate, which also keeps its outputs for the runs with faults. */
  options: Options
  faults: {
    name: string
    options: Options
    /** After its run: whether the fault changed any output. One that did not cannot have been missed. */
    tookEffect(): boolean
  }[]
}

export const NO_EFFECT = 'it changes none of the outputs'

export function faultsWanted(): boolean {
  if (readChoice('MODEL_GATES_FAULTS', ['0', '1']) !== '1') return false
  if (readShard()) throw new GateInputError('MODEL_GATES_FAULTS needs whole gates. Run it without MODEL_GATES_SHARD.')
  return true
}

export function strengthOf(faults: Strength['faults']): Strength {
  return { weak: faults.some(({ status }) => status === 'missed'), faults }
}
