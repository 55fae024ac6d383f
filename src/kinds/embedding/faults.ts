import { seededRandom } from '../../base/random.ts'
import { inFirst, swappedRows } from '../faults.ts'
import type { Fault } from '../kind.ts'
import { dot } from './measure.ts'
import type { Embedding } from './read.ts'

export function embeddingFaults(): Record<string, Fault<Embedding>> {
  const random = seededRandom('embedding noise')
  const swap = swappedRows<Embedding>(({ query, values }) => `${query} ${values.length}`)
  return {
    NaN: inFirst(changing((values) => values.fill(NaN, 0, 1))),
    'a zeroed row': inFirst(changing((values) => values.fill(0))),
    // A quarter turn in each plane of two dimensions: every cosine among the vectors stays as it was.
    'rotated vectors': changing((values) =>
      values.map((value, at) => (at % 2 === 1 ? values[at - 1]! : -(values[at + 1] ?? value))),
    ),
    'lost normalisation': changing((values) => values.map((value) => 2 * value)),
    'swapped rows': swap,
    // Half as long as the vector, which leaves a cosine of about 0.9.
    noise: changing((values) => {
      const size = Math.sqrt(dot(values, values) / values.length) / 2
      return values.map((value) => value + (random.next() < 0.5 ? size : -size))
    }),
  }
}

function changing(change: (values: Float32Array) => Float32Array): Fault<Embedding> {
  return (healthy) => ({ ...healthy, bytes: undefined, values: change(new Float32Array(healthy.values)) })
}
