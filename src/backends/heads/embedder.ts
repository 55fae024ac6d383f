import { type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { probabilitiesOf } from '../../kinds/distribution/measure-row.ts'
import type { Abilities, Awaitable } from '../backend.ts'
import { stateText } from '../state.ts'
import { classifying } from './classifier.ts'

const MAX_REMEMBERED_LABELS = 10_000
const VECTORS_UNSEEN =
  "each side chose by the cosines among its own vectors, and the vectors were not compared. For search, gate task: 'embed'"
const UNUSED_SCALE = 'scale had no effect, since it shapes only a choice among options'

/**
 * Choice among described options for an embedding model: a softmax of `scale` times the cosine between the state and
 * each label. A label is embedded alone and remembered, so that it never depends on its batch mates.
 */
export function zeroShotHead(embed: (texts: string[]) => Awaitable<Tensor>, ownScale?: number): Abilities {
  const scale = ownScale ?? 20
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

  const head = classifying(async (inputs) => {
    const states = await vectorsOf(inputs.map(({ state }) => stateText(state)))
    const results: number[][] = []
    for (const [row, { options }] of inputs.entries()) {
      const logits: number[] = []
      for (const { label } of options) logits.push(scale * cosine(states[row]!, await labelVector(label)))
      results.push(probabilitiesOf(logits))
    }
    return results
  })
  return { ...head, abilityNotes: { classify: VECTORS_UNSEEN, ...(ownScale !== undefined && { embed: UNUSED_SCALE }) } }
}

function cosine(a: number[], b: number[]): number {
  const dot = (x: number[], y: number[]): number => x.reduce((total, value, at) => total + value * y[at]!, 0)
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))
}
