import { contractGate } from '../gates/contract/gate.ts'
import type { BackendContractOptions } from '../gates/contract/ladder.ts'
import { describeGate } from './describe-gate.ts'

/** A ladder of tests for a backend, with no reference needed. The lowest failing rung says what to write next. */
export function describeBackendContract(name: string, options: BackendContractOptions): void {
  describeGate(contractGate, name, options)
}
