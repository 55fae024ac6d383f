import { seededRandom } from '../../src/base/random.ts'
import { type Abilities, defineBackend } from '../../src/core.ts'

export const backend = (name: string, abilities: Abilities) => defineBackend({ name, open: () => abilities })

/** Its state is its answer, so a test states each side's probabilities in the case. */
export const echo = (side: 'reference' | 'candidate', more: Abilities = {}) =>
  backend(side, { classify: ({ state }: any) => state[side], ...more })

export const pair = (reference: unknown, candidate: unknown = reference, more = {}) => ({
  state: { reference, candidate },
  options: ['a', 'b'],
  ...more,
})

/** A classifier with varied, seeded answers. `change` stands for what a runtime does to them. */
export function seededClassifier(name: string, change = (values: number[], _state: unknown) => values) {
  const classify = ({ state, options }: any) => {
    const random = seededRandom(state)
    const weights = options.map(() => Math.exp(3 * random.next()))
    const total = weights.reduce((sum: number, weight: number) => sum + weight)
    return change(
      weights.map((weight: number) => weight / total),
      state,
    )
  }
  return backend(name, { classify, classifyBatch: (inputs) => inputs.map(classify) })
}

export const seededCases = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    suite: index % 3 ? 'common' : 'rare',
    index,
    state: `case ${index}`,
    options: ['a', 'b', 'c'],
    expected: 'a',
  }))

/** Moves `amount` of probability from the top option to the next one. */
export function shift(values: number[], amount: number) {
  const top = values.indexOf(Math.max(...values))
  return values.map((value, at) => value + (at === top ? -amount : at === (top + 1) % values.length ? amount : 0))
}
