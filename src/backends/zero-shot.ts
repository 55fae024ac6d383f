import { type Tensor, tensorNumbers } from '../base/tensor.ts'
import { softmax } from '../kinds/distribution/measure-row.ts'
import type { Abilities, Awaitable, ClassifyInput } from './backend.ts'
import { stateText } from './state.ts'

const MAX_REMEMBERED_LABELS = 10_000

/** A softmax that lets NaN through, so that the gate reports the case in which a model overflowed. */
export function probabilitiesOf(logits: readonly number[]): number[] {
  return Array.from(softmax(logits)?.values ?? logits.map(() => NaN))
}

/**
 * Choice among described options for an embedding model: a softmax of `scale` times the cosine between the state and
 * each label. A label is embedded alone and remembered, so that it never depends on its batch mates.
 */
export function zeroShot(
  embed: (texts: string[]) => Awaitable<Tensor>,
  scale = 20,
): Required<Pick<Abilities, 'classify' | 'classifyBatch'>> {
  const remembered = new Map<string, number[]>()

  async function vectorsOf(texts: string[]): Promise<number[][]> {
    const values = Array.from(tensorNumbers(await embed(texts)))
    const width = values.length / texts.length
    return texts.map((_, row) => values.slice(row * width, (row + 1) * width))
  }

  async function labelVector(label: string): Promise<number[]> {
    if (remembered.size >= MAX_REMEMBERED_LABELS) remembered.clear()
    const vector = remembered.get(label) ?? (await vectorsOf([label]))[0]!
    remembered.set(label, vector)
    return vector
  }

  async function classifyBatch(inputs: ClassifyInput[]): Promise<number[][]> {
    const states = await vectorsOf(inputs.map(({ state }) => stateText(state)))
    const results: number[][] = []
    for (const [row, { options }] of inputs.entries()) {
      const logits: number[] = []
      for (const { label } of options) logits.push(scale * cosine(states[row]!, await labelVector(label)))
      results.push(probabilitiesOf(logits))
    }
    return results
  }

  return { classifyBatch, classify: async (input) => (await classifyBatch([input]))[0]! }
}

function cosine(a: number[], b: number[]): number {
  const dot = (x: number[], y: number[]): number => x.reduce((total, value, at) => total + value * y[at]!, 0)
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))
}
