import { readChoice } from '../../backends/device.ts'
import type { Strength } from '../gate.ts'

export function faultsWanted(): boolean {
  return readChoice('MODEL_GATES_FAULTS', ['0', '1']) === '1'
}

export function strengthOf(faults: Strength['faults']): Strength {
  return { weak: faults.some(({ status }) => status === 'missed'), faults }
}
