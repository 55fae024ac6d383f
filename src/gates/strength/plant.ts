import type { GateKind } from '../gate.ts'
import { plantInCompression } from './compression.ts'
import { plantInRecall } from './recall.ts'
import { plantInSharedDocument } from './shared-document.ts'
import type { Planting } from './strength.ts'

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
