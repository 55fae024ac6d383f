import { swappedRows } from '../faults.ts'
import type { Fault } from '../kind.ts'
import type { Thing } from './measure.ts'

/** The faults of any model that finds things. */
export function foundFaults<T extends Thing>(): Record<string, Fault<T[]>> {
  let seen = 0
  return {
    'nothing found': () => [],
    'every other one lost': (things) => things.filter(() => seen++ % 2 === 1),
    'each found twice': (things) => [...things, ...things],
    'other labels': (things) => things.map((one) => ({ ...one, label: `not ${one.label}` })),
    'swapped rows': swappedRows(),
  }
}
