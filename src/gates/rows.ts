// What a report shows of each gate. It is apart from `GATES`, so that a report loads no gate and no backend.
import type { StoredRow } from '../base/row.ts'
import type { View } from '../base/view.ts'
import { agreementRow } from './agreement/row.ts'
import { compressionRow } from './compression/row.ts'
import { contractRow } from './contract/row.ts'
import type { GateKind } from './engine/result.ts'
import { recallRow } from './recall/gate-row.ts'
import { sharedDocumentRow } from './shared-document/row.ts'

/** Each takes its gate's result, which may come from an earlier release's report. */
export const ROWS: Record<GateKind, (result: never) => StoredRow> = {
  agreement: agreementRow,
  'shared-document': sharedDocumentRow,
  compression: compressionRow,
  recall: recallRow,
  contract: contractRow,
}

export type GateView = (result: never) => View

export const VIEWS: Record<GateKind, () => Promise<GateView>> = {
  agreement: async () => (await import('./agreement/view.ts')).agreementView,
  'shared-document': async () => (await import('./shared-document/view.ts')).sharedDocumentView,
  compression: async () => (await import('./compression/view.ts')).compressionView,
  recall: async () => (await import('./recall/view.ts')).recallView,
  contract: async () => () => [],
}
