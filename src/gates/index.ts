import { agreementGate } from './agreement/gate.ts'
import { compressionGate } from './compression/gate.ts'
import { contractGate } from './contract/gate.ts'
import type { Gate } from './engine/gate.ts'
import type { GateOptions } from './engine/options.ts'
import type { GateKind } from './engine/result.ts'
import { recallGate } from './recall/gate.ts'
import { sharedDocumentGate } from './shared-document/gate.ts'

export type AnyGate = Pick<Gate<GateOptions, object>, 'join' | 'view' | 'heldTo'>

/** Every gate, for the code that has only a result: the merge and the report. */
export const GATES: Record<GateKind, AnyGate> = {
  agreement: agreementGate,
  'shared-document': sharedDocumentGate,
  compression: compressionGate,
  recall: recallGate,
  contract: contractGate,
}
