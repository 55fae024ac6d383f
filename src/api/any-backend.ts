export { python } from '../backends/python/index.ts'
export type { PythonOptions } from '../backends/python/script.ts'
export { type BackendContractResult, runBackendContract } from '../gates/contract/gate.ts'
export type { BackendContractOptions } from '../gates/contract/ladder.ts'
