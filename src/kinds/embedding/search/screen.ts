import { lazyKernel } from '../../../base/kernel.ts'
import type { NumberArray } from '../../../base/tensor.ts'
import type { Side } from '../../kind.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface SearchKernel {
  memory: WebAssembly.Memory
  quantize(source: number, count: number, scale: number, target: number): void
  scan(queries: number, floors: number, documents: number, count: number, rowBytes: number, out: number): number
}

export type Normed = Record<Side, { values: NumberArray; norm: number }>

/** Whose queries search whose documents. */
export interface Pairing {
  queries: Side
  documents: Side
}

/** Gives a pair its exact cosine, and returns the cosine that the query's next document must beat. */
export type Rescore = (search: number, query: number, document: number) => number

/** Offers each search the pairs in a block of documents that may beat their query's last result, in the documents' order. */
export type Screen = (documents: Normed[]) => void

/** Documents in a block. With a group of queries, they stay in the processor's nearest caches. */
export const BLOCK = 64
const GROUP = 8
const SCALE = 32767

/**
 * Each component of a unit vector is scaled and rounded, which moves it by at most 0.51 (a half, and three roundings in
 * float32). So the vector moves by at most e = 0.51 √width / SCALE, and by Cauchy-Schwarz a cosine by at most 2e + e².
 */
function coarseError(width: number): number {
  const moved = (0.51 * Math.sqrt(width)) / SCALE
  return 2 * moved + moved ** 2
}

export function screenFor(queries: Normed[], searches: Pairing[], offer: Rescore): Screen {
  // An instance of its own: a gate with planted faults runs several of these in turn.
  const kernel = lazyKernel<SearchKernel>(wasmBase64)()
  if (kernel) return coarseScreen(kernel, queries, searches, offer)
  return (documents) => {
    for (const search of searches.keys())
      for (const query of queries.keys()) for (const document of documents.keys()) offer(search, query, document)
  }
}

function coarseScreen(kernel: SearchKernel, queries: Normed[], searches: Pairing[], offer: Rescore): Screen {
  const width = queries[0]!.reference.values.length
  const padded = 8 * Math.ceil(width / 8)
  const rowBytes = 2 * padded
  const slots = GROUP * Math.ceil(queries.length / GROUP)
  const slack = coarseError(width)

  let end = 128
  const reserve = (bytes: number): number => (end += bytes) - bytes
  const bySide = (bytes: number): Record<Side, number> => ({ reference: reserve(bytes), candidate: reserve(bytes) })
  const [source, out] = [reserve(4 * padded), reserve(12 * GROUP * BLOCK)]
  const [queriesAt, documentsAt] = [bySide(slots * rowBytes), bySide(BLOCK * rowBytes)]
  const floorsAt = searches.map(() => reserve(4 * slots))
  kernel.memory.grow(Math.ceil(end / 2 ** 16))
  const words = new Int32Array(kernel.memory.buffer)
  const floats = new Float32Array(kernel.memory.buffer, source, padded)

  const quantize = ({ values, norm }: Normed[Side], target: number): void => {
    floats.set(values)
    kernel.quantize(source, padded, SCALE / norm, target)
  }
  for (const side of SIDES) {
    for (const [at, query] of queries.entries()) {
      quantize(query[side], documentsAt[side])
      const lane = at % GROUP
      const first = (queriesAt[side] + (at - lane) * rowBytes) / 4 + lane
      for (let pair = 0; pair < padded / 2; pair++) words[first + GROUP * pair] = words[documentsAt[side] / 4 + pair]!
    }
  }
  // A slot that holds no query lets nothing through.
  for (const at of floorsAt)
    words.fill(2 ** 31 - 1, at / 4, at / 4 + slots).fill(-(2 ** 31), at / 4, at / 4 + queries.length)

  return (documents) => {
    for (const side of SIDES)
      for (const [at, document] of documents.entries()) quantize(document[side], documentsAt[side] + at * rowBytes)
    const count = 4 * Math.ceil(documents.length / 4)
    for (const [search, sides] of searches.entries()) {
      for (let first = 0; first < slots; first += GROUP) {
        const floors = floorsAt[search]! + 4 * first
        const group = queriesAt[sides.queries] + first * rowBytes
        const found = kernel.scan(group, floors, documentsAt[sides.documents], count, rowBytes, out)
        for (let at = out / 4; at < found / 4; at += 3) {
          const lane = words[at]!
          const document = words[at + 1]!
          // The floor may have risen since the scan.
          if (document >= documents.length || words[at + 2]! <= words[floors / 4 + lane]!) continue
          const toBeat = offer(search, first + lane, document)
          words[floors / 4 + lane] = Math.max(-(2 ** 31), Math.floor((toBeat - slack) * SCALE ** 2))
        }
      }
    }
  }
}

const SIDES = ['reference', 'candidate'] as const
