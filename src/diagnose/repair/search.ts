// The search for a small passing mix. It knows only sizes, and what `evaluate` says.
import { sum } from '../../base/statistics.ts'
import type { Restorable } from './format.ts'

export interface MixScore {
  /** See `GateTrial`. */
  loss: number
  /** It passes, with room. */
  holds: boolean
}

export interface MixSearch {
  parts: Restorable[]
  /** The loss with every part restored. */
  floor: number
  /** The most calls of `evaluate`. */
  budget: number
  evaluate: (restored: Restorable[]) => Promise<MixScore>
}

export interface FoundMix {
  restored: Restorable[]
  /** A larger one, which should have half the error. */
  safer: Restorable[]
  /** The budget was too small to score each part alone. */
  grouped: boolean
}

/** Parts that are restored together, and the loss when only they are not. */
interface PartGroup {
  parts: Restorable[]
  bytes: number
  loss: number
}

/** The share of the budget that may go on scoring. The rest finds how many groups to restore. */
const SCORING = 0.8

const bytesOf = (some: { bytes: number }[]): number => sum(some.map(({ bytes }) => bytes))
const byLargest =
  (valueOf: (group: PartGroup) => number) =>
  (a: PartGroup, b: PartGroup): number =>
    valueOf(b) - valueOf(a) || 0

/** It takes for granted that the mix with no part fails, and that the one with every part holds. */
export async function searchMix(search: MixSearch): Promise<FoundMix> {
  const { parts } = search
  let left = search.budget
  const partsOf = (groups: PartGroup[]): Restorable[] => {
    const taken = new Set(groups.flatMap((group) => group.parts))
    return parts.filter((part) => taken.has(part))
  }
  const evaluate = (restored: Restorable[]): Promise<MixScore> => (left--, search.evaluate(restored))
  const holds = async (groups: PartGroup[]): Promise<boolean> =>
    groups.length > 0 && left > 0 && (await evaluate(partsOf(groups))).holds

  const groups = await scoreGroups({ ...search, evaluate, budget: Math.floor(SCORING * left) })
  const ranked = groups.sort(byLargest(({ loss, bytes }) => loss / Math.max(1, bytes)))

  /** The shortest start of `order` that holds, given that the whole of it does. */
  async function shortest(order: PartGroup[]): Promise<PartGroup[]> {
    let [low, high] = [0, order.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (await holds(order.slice(0, middle))) high = middle
      else low = middle
    }
    return order.slice(0, high)
  }
  let best = await shortest(ranked)

  // One large group, such as the embeddings, may cost more than all the small ones that would do in its place.
  const [largest] = best.toSorted(byLargest(({ bytes }) => bytes))
  const instead: PartGroup[] = []
  for (const group of ranked) if (group !== largest && bytesOf([...instead, group]) < bytesOf(best)) instead.push(group)
  if (instead.some((group) => !best.includes(group)) && (await holds(instead))) best = await shortest(instead)

  // The last was needed. Those before it may no longer be.
  for (const group of best.slice(0, -1).reverse()) {
    const fewer = best.filter((one) => one !== group)
    if (await holds(fewer)) best = fewer
  }

  const rest = ranked.filter((group) => !best.includes(group))
  const lossOf = (some: PartGroup[]): number => sum(some.map(({ loss }) => loss))
  // A loss is a square.
  const more = rest.filter((_, at) => at === 0 || lossOf(rest.slice(at)) > lossOf(rest) / 4)
  return { restored: partsOf(best), safer: partsOf([...best, ...more]), grouped: groups.length < parts.length }
}

/**
 * Each group is scored with all the others restored. Restoring it alone would instead change how every later node
 * rounds, and that noise hides a small gain. Groups too many to score alone are halved, the worst first.
 */
async function scoreGroups({ parts, floor, budget, evaluate }: MixSearch): Promise<PartGroup[]> {
  let left = budget
  async function scored(some: Restorable[]): Promise<PartGroup> {
    const group = { parts: some, bytes: bytesOf(some), loss: Infinity }
    if (some.length === parts.length) return group
    const own = new Set(some)
    const { loss } = await evaluate(parts.filter((part) => !own.has(part)))
    left--
    return { ...group, loss: Math.max(0, loss - floor) }
  }

  const groups: PartGroup[] = []
  for (const some of parts.length <= budget ? parts.map((part) => [part]) : familiesOf(parts, Math.ceil(budget / 2)))
    groups.push(await scored(some))
  while (left >= 2) {
    const [worst] = groups.filter((group) => group.parts.length > 1).sort(byLargest(({ loss }) => loss))
    if (!worst) break
    const middle = worst.parts.length >> 1
    const halves = [await scored(worst.parts.slice(0, middle)), await scored(worst.parts.slice(middle))]
    groups.splice(groups.indexOf(worst), 1, ...halves)
  }
  return groups
}

/** Parts whose names differ only in digits go together. Beyond `most` such families, the smallest are joined. */
function familiesOf(parts: Restorable[], most: number): Restorable[][] {
  const byName = new Map<string, Restorable[]>()
  for (const part of parts) {
    const name = part.name.replace(/\d+/g, '')
    byName.set(name, [...(byName.get(name) ?? []), part])
  }
  const families = [...byName.values()]
  while (families.length > Math.max(1, most)) {
    families.sort((a, b) => bytesOf(b) - bytesOf(a) || b.length - a.length)
    families.push(families.splice(-2).flat())
  }
  return families
}
