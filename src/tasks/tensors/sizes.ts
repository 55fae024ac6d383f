import type { InputPort } from '../../backends/backend.ts'
import { seededRandom } from '../../base/random.ts'
import { sum } from '../../base/statistics.ts'

/** The sizes of one pair of made-up cases. */
export interface Sizes {
  dimsOf(port: InputPort): number[]
  /** How many tokens the cache holds, and how many are fed. */
  past: number
  sequence: number
}

export const isCache = ({ name, shape }: InputPort): boolean => /past|cache/i.test(name) && shape.length >= 3

/** The names of the dimensions that vary. */
export const freeDimensions = (ports: readonly InputPort[]): string[] => [
  ...new Set(ports.flatMap(({ shape }) => shape.filter((size) => typeof size === 'string'))),
]

// Exporters give these names to dimensions that the user left unnamed. Those on one axis are nearly always equal.
const UNNAMED = /^unk__\d+$|_dynamic_axes_\d+$/

/** Dimensions of one name get one size. The first round has a batch of 1, and every second one fills a decoder's cache. */
export function sizesFor(ports: readonly InputPort[], round: number, seed: number, given: Map<string, number>): Sizes {
  const between = (key: string, low: number, high: number): number =>
    low + seededRandom(seed, 'size', round, key).below(high - low + 1)
  const ids = ports.find(({ name }) => /input_ids|inputs_embeds/.test(name))?.shape[1]
  const total = ports.find(({ name }) => name === 'attention_mask')?.shape.at(-1)
  const elsewhere = freeDimensions(ports.filter((port) => !isCache(port)))
  const pasts = ports
    .filter(isCache)
    .flatMap(({ shape }) => shape.filter((size, axis) => /past/.test(`${size}`) || axis === shape.length - 2))
    .filter((size): size is string => typeof size === 'string' && !elsewhere.includes(size) && !/encoder/.test(size))
  // A mask that shares the ids' dimension leaves no room for a past.
  const maskGrows = pasts.length > 0 && (total === undefined || (typeof total === 'string' && total !== ids))
  const fills = maskGrows && (round % 2 === 1 || typeof ids === 'number')
  const past =
    pasts.map((name) => given.get(name)).find((size) => size !== undefined) ?? (fills ? between('past', 2, 16) : 0)

  function sizeOf(size: number | string): number {
    if (typeof size === 'number') return size
    if (given.has(size)) return given.get(size)!
    if (/^\d+$/.test(size)) return Number(size)
    if (pasts.includes(size)) return past
    if (size === ids && past > 0) return 1
    if (size === total && maskGrows && ids !== undefined) return past + sizeOf(ids)
    if (size.includes('+')) return sum(size.split('+').map((term) => sizeOf(term.trim())))

    // The first input that has the name says what it is, so that every other agrees.
    const first = ports.find(({ shape }) => shape.includes(size))
    const { name = '', shape = [] } = first ?? {}
    const axis = shape.indexOf(size)
    if (/batch/i.test(size) || (axis === 0 && shape.length > 1 && !/seq|len|time|token/i.test(size)))
      return round === 0 ? 1 : between('batch', 2, 3)
    const isImage = shape.length === 4 && !isCache(first!) && !/mask/.test(name) && !/seq|len|time|token/i.test(size)
    if (/channel/i.test(size) || (isImage && axis === 1 && shape[3] !== 3 && !/height/i.test(size))) return 3
    // Many vision models call their size free, and work at this one only.
    if (isImage || /height|width/i.test(size)) return 224
    if (/input_values|audio|wave/i.test(name) && shape.length === 2) return between(size, 4000, 16_000)
    return between(/encoder/.test(size) ? 'encoder' : UNNAMED.test(size) ? `axis ${axis}` : size, 4, 32)
  }

  const fed = ids ?? ports.find(({ shape }) => shape.length > 1)?.shape[1] ?? 1
  return { dimsOf: ({ shape }) => shape.map(sizeOf), past, sequence: sizeOf(fed) }
}
