import {
  isTensor,
  isTypedArray,
  namedEntries,
  type NumberArray,
  type RuntimeTensor,
  tensorNumbers,
} from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import { showDims, toTypedTensor } from '../tensor/operand.ts'
import { type ByteReading, type ByteForm, bytesIn, signsOf } from './bytes.ts'

/** One vector, or a tensor with a vector in each row. */
type Vectors = RuntimeTensor | NumberArray | readonly number[]

/** What `embed` returns, a lone vector, an array of those, or an object or Map of them by case id. */
export type Embeddings = Vectors | readonly Vectors[] | Readonly<Record<string, Vectors>> | ReadonlyMap<string, Vectors>

/** The vectors of a search. Each query finds its nearest documents, by cosine. */
export interface SearchEmbeddings {
  documents: Embeddings
  queries: Embeddings
}

export interface Embedding {
  values: NumberArray
  /** It came as bytes. Packed bits are unpacked in `values`. */
  bytes?: ByteForm | undefined
  query?: true | undefined
  /** What was embedded. A matcher does not know it. */
  text?: string
}

interface VectorReading {
  bytes?: ByteReading | undefined
}

export function readEmbedding(raw: unknown, { bytes }: VectorReading = {}): Embedding | Flaw {
  const rows = readRows(raw, bytes)
  return rows.length === 1 ? rows[0]! : { flaw: `has ${rows.length} vectors, where one belongs` }
}

/** With their case ids. An array's items may be batches, and their rows are numbered through. */
export function* readEmbeddings(
  raw: unknown,
  { bytes }: VectorReading = {},
): Generator<[id: string, Embedding | Flaw]> {
  const named = namedEntries(raw)
  if (named) {
    for (const [id, one] of named) {
      const rows = readRows(one, bytes)
      for (const [at, row] of rows.entries()) yield [rows.length === 1 ? id : `${id}/${at}`, row]
    }
    return
  }
  let count = 0
  for (const batch of Array.isArray(raw) && typeof raw[0] !== 'number' ? raw : [raw])
    for (const row of readRows(batch, bytes)) yield [String(count++), row]
}

/** The rows are views of what was given. */
function readRows(raw: unknown, reading: ByteReading | undefined): (Embedding | Flaw)[] {
  if (!(isTensor(raw) || isTypedArray(raw) || Array.isArray(raw)))
    return [{ flaw: `is ${describeValue(raw)}, not a vector` }]
  const tensor = toTypedTensor(raw)
  if (isFlaw(tensor)) return [tensor]
  const { dims } = tensor
  if (dims.length !== 1 && dims.length !== 2) {
    const advice = dims.length === 3 ? '. If these are token states, pool them first' : ''
    return [{ flaw: `has the dims ${showDims(dims)}, not [texts, width]${advice}` }]
  }
  if (tensor.data.length === 0) return [{ flaw: 'is empty' }]
  const values = tensorNumbers(tensor) as NumberArray
  const width = dims.at(-1)!
  return Array.from({ length: values.length / width }, (_, row) => {
    const vector = values.subarray(row * width, (row + 1) * width)
    const bytes = bytesIn(vector, Array.isArray(raw) ? undefined : tensor.type, reading)
    if (reading !== 'bits') return { values: vector, ...(bytes && { bytes }) }
    return bytes ? { values: signsOf(vector, bytes.signed), bytes } : { flaw: "holds no bytes, and bytes is 'bits'" }
  })
}
