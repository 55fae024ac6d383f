// Apart from `GATES`, since every report needs its rows, and these load no gate.
import type { StoredRow } from '../base/row.ts'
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
