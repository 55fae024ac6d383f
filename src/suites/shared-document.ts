import { sharedDocumentGate, type SharedDocumentOptions } from '../gates/shared-document/gate.ts'
import { describeGate } from './describe-gate.ts'

/** Holds a backend's shared-document path against fresh, one-at-a-time evaluation. Each check is one named test. */
export function describeSharedDocument(name: string, options: SharedDocumentOptions): void {
  describeGate(sharedDocumentGate, name, options)
}
