// A search over shards: each part runs every query on its own documents, so it keeps their results and no vectors.
import type { Case } from '../../formats/manifest.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Compared, Kind, Measure } from '../../kinds/kind.ts'
import type { Shard } from '../engine/result.ts'
import { inShard } from '../engine/shard.ts'

export interface Dealt {
  one: Case
  position: number
  /** It ends a batch. */
  last: boolean
}

/** A shard's cases, in the order to run them. Whole batches are dealt out, so that batch mates never depend on the split. */
export function deal(cases: Case[], shard: Shard | undefined, batchSize = 1): Dealt[] {
  const placed = cases.map((one, position) => ({ one, position }))
  const inBatches = (some: typeof placed): Dealt[] =>
    some.map((one, at) => ({ ...one, last: (at + 1) % batchSize === 0 || at === some.length - 1 }))
  const queries = placed.filter(({ one }) => one.role === 'query')
  const others = placed.filter(({ one }) => one.role !== 'query')
  return [...inBatches(queries), ...inBatches(others).filter((_, at) => inShard(shard, Math.floor(at / batchSize)))]
}

interface PartRow {
  position: number
  query?: true | undefined
  skipped?: string
  measures: Compared[]
  inBatch?: Compared[] | undefined
}

/** One row for each query. What went wrong with it in any part stands for all. */
export function joinQueries<Row extends PartRow>(kind: Kind, rows: Row[]): Row[] {
  const copies = new Map<number, Row[]>()
  for (const row of rows) if (row.query) copies.set(row.position, [...(copies.get(row.position) ?? []), row])
  const join = (parts: Compared[]): Compared[] => [parts.find(isFlaw) ?? kind.join!(parts as Measure[])]
  const joined = [...copies.values()].map((all): Row => {
    const unmeasured =
      all.find(({ measures }) => measures.some(isFlaw)) ?? all.find(({ measures }) => measures.length === 0)
    if (unmeasured) return unmeasured
    const inBatch = all.flatMap((row) => row.inBatch ?? [])
    return {
      ...all[0]!,
      measures: join(all.flatMap(({ measures }) => measures)),
      inBatch: inBatch.length > 0 ? join(inBatch) : undefined,
    }
  })
  return [...rows.filter(({ query }) => !query), ...joined]
}
