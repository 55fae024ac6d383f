import type { RecallSettings } from './settings.ts'

/** One document, which every system is asked about. It is the unit that shards deal out. */
export interface Cell {
  /** `short` is a control, whose length depends on the model. */
  length: number | 'short'
  depth: number
  trial: number
}

/** The controls first, since a model that cannot do the task at all should not cost hours to find out. */
export function cellsOf({ lengths, depths, trials }: RecallSettings): Cell[] {
  return ['short' as const, ...lengths].flatMap((length) =>
    depths.flatMap((depth) => Array.from({ length: trials }, (_, trial) => ({ length, depth, trial }))),
  )
}
