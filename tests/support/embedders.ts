import { defineBackend } from '../../src/backends/backend.ts'
import { seededRandom } from '../../src/base/random.ts'

export type Vector = number[]

/** The same unit vector for the same text. All lean one way, as a real model's do. */
export function vectorOf(text: string, width = 32): Vector {
  const random = seededRandom('vector', text)
  const values = Array.from({ length: width }, () => random.next() - 0.4)
  const length = Math.hypot(...values)
  return values.map((value) => value / length)
}

export const texts = (count: number, word = 'document') => Array.from({ length: count }, (_, at) => `${word} ${at}`)

export const vectorsOf = (count: number, word = 'document', width = 32) =>
  texts(count, word).map((text) => vectorOf(text, width))

export const asTensor = (rows: Vector[]) => ({
  data: Float32Array.from(rows.flat()),
  dims: [rows.length, rows[0].length],
})

/** It keeps every cosine among the vectors. */
export const rotated = (vector: Vector) => vector.map((value, at) => (at % 2 ? vector[at - 1] : -vector[at + 1]))

/** With noise of about this share of its length, and as long as it was. */
export function blurred(vector: Vector, share: number): Vector {
  const random = seededRandom('noise', ...vector)
  const size = Math.hypot(...vector)
  const moved = vector.map(
    (value) => value + ((random.next() < 0.5 ? share : -share) * size) / Math.sqrt(vector.length),
  )
  const scale = size / Math.hypot(...moved)
  return moved.map((value) => value * scale)
}

type Change = (vector: Vector, call: { text: string; role?: string; batch: string[] }) => Vector

/** A backend that gives `vectorOf` each text, after `change`. `calls` holds the arguments that it got. */
export function embedder(name: string, change: Change = (vector) => vector) {
  const calls: unknown[][] = []
  const embed = (...args: [batch: string[], role?: string]) => {
    calls.push(args)
    const [batch, role] = args
    return asTensor(batch.map((text) => change(vectorOf(text), { text, role, batch })))
  }
  return Object.assign(defineBackend({ name, open: () => ({ embed }) }), { calls })
}
