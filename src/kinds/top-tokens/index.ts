import { kind as distribution } from '../distribution/index.ts'
import type { CaseMeasure } from '../distribution/measure.ts'
import { inFirst, swappedRows } from '../faults.ts'
import { isFlaw } from '../flaw.ts'
import type { Fault, Kind } from '../kind.ts'
import { measureTops } from './measure.ts'
import { logSumOf, readTopRow, type TopRow } from './row.ts'

/** The share of the probability that the planted fault moves. */
const MOVED = 0.2

/** The likeliest tokens at a position. It has no matcher, and its measures are judged as a distribution's. */
export const kind: Kind<TopRow, CaseMeasure> = {
  criteria: distribution.criteria,
  nonFinite: distribution.nonFinite,
  read: readTopRow,
  measure(candidate, reference) {
    const [ours, theirs] = [readTopRow(candidate), readTopRow(reference)]
    if (isFlaw(theirs)) return { ...theirs, inReference: true }
    return isFlaw(ours) ? ours : measureTops(ours, theirs)
  },
  faults() {
    const onListed = Object.entries(distribution.faults({ activation: 'softmax' })).map(
      ([name, plant]): [string, Fault<TopRow>] => [
        name,
        (row) => {
          const logits = plant({ values: row.logits }).values as ArrayLike<number>
          // The rest keeps its share.
          return { ...row, logits, logSum: row.logSum + (logSumOf(logits) - logSumOf(row.logits)) }
        },
      ],
    )
    return {
      ...Object.fromEntries(onListed),
      NaN: inFirst((row) => ({ ...row, logSum: NaN })),
      'swapped rows': swappedRows(),
      'a fifth of the probability on an unlisted token': withOutsider,
    }
  },
}

function withOutsider(row: TopRow): TopRow {
  const listed = new Set(Array.from(row.tokens))
  let outsider = 0
  while (listed.has(outsider)) outsider++
  if (outsider === row.vocabulary) return row
  const logSum = row.logSum - Math.log(1 - MOVED)
  return {
    ...row,
    tokens: [...listed, outsider],
    logits: [...Array.from(row.logits), logSum + Math.log(MOVED)],
    logSum,
  }
}
