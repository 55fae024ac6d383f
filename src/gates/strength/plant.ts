import { plantInCompression } from '../compression/faults.ts'
import type { GateKind } from '../engine/gate.ts'
import type { Planting } from '../engine/strength.ts'
import { plantInRecall } from '../recall/faults.ts'
import { plantInSharedDocument } from '../shared-document/faults.ts'

// The agreement gate plants its own as it measures, since the logits of forced text are too many to keep.
const PLANTERS: Partial<Record<GateKind, (options: never) => Planting<unknown>>> = {
  'shared-document': plantInSharedDocument,
  compression: plantInCompression,
  recall: plantInRecall,
}

/** `options` must already have been checked by the gate. */
export function plantFaults<Options>(kind: GateKind, options: Options): Planting<Options> | undefined {
  return PLANTERS[kind]?.(options as never) as Planting<Options> | undefined
}
