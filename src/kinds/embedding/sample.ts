// What only several vectors together can show is found in a few of them, so that neither a run nor a part holds them all.
import { seededRandom } from '../../base/random.ts'
import type { NumberArray } from '../../base/tensor.ts'
import type { Across, Side } from '../kind.ts'
import { dot, type VectorMeasure } from './measure.ts'
import type { Embedding } from './read.ts'

const FIRST_KEPT = 32
const WORST_KEPT = 16

/** Two vectors whose cosine is this near 1 differ by no more than float16 rounds them. */
export const ALIKE = 1e-6

export interface Specimen extends Record<Side, Float32Array> {
  measure: VectorMeasure
}

type Held = Record<Side, Embedding> & { measure: VectorMeasure }

/**
 * Keeps the vectors of the first documents and of the worst. Each of those of a whole run is among those of its part.
 * Where the first are all alike, or of one text, it also keeps one that is not.
 */
export function keepSample(): Across<Embedding, VectorMeasure> {
  const first: Held[] = []
  let worst: Held[] = []
  const unlike: { vector?: Held; text?: Held } = {}
  return {
    add(measure, candidate, reference) {
      if (measure.query) return
      const held = { measure, candidate, reference }
      if (first.length < FIRST_KEPT) first.push(held)
      if (measure.error > (worst[WORST_KEPT - 1]?.measure.error ?? 0))
        worst = [...worst, held].sort((a, b) => b.measure.error - a.measure.error).slice(0, WORST_KEPT)

      const [{ measure: lead, reference: leading }] = first as [Held]
      if (reference.text !== leading.text) unlike.text ??= held
      if (unlike.vector) return
      const cosine = dot(reference.values, leading.values) / (measure.norms.reference * lead.norms.reference)
      if (cosine < 1 - ALIKE) unlike.vector = held
    },
    finish() {
      for (const { measure, reference, candidate } of [...first, ...worst, ...Object.values(unlike)]) {
        measure.kept ??= {
          reference: encode(reference.values, measure.norms.reference),
          candidate: encode(candidate.values, measure.norms.candidate),
          ...(reference.text !== undefined && { text: seededRandom(reference.text).next() }),
        }
      }
    },
  }
}

/** The same documents, whether the measures come from one run or from many parts. */
export function sampleOf(measures: VectorMeasure[]): { first: Specimen[]; worst: Specimen[] } {
  const kept = measures.filter((one) => one.kept)
  const worst = kept.filter(({ error }) => error > 0).sort((a, b) => b.error - a.error)
  return { first: kept.slice(0, FIRST_KEPT).map(specimen), worst: worst.slice(0, WORST_KEPT).map(specimen) }
}

export function specimen(measure: VectorMeasure): Specimen {
  return { measure, reference: decode(measure.kept!.reference), candidate: decode(measure.kept!.candidate) }
}

/** The cosine of each pair of one side's vectors. */
export function similarities(sample: Specimen[], side: Side): number[] {
  return sample.flatMap((one, at) => sample.slice(0, at).map((other) => dot(one[side], other[side])))
}

function encode(values: NumberArray, norm: number): string {
  const bytes = new Uint8Array(new Float32Array(new Float64Array(values).map((value) => value / norm)).buffer)
  return btoa(bytes.reduce((text, byte) => text + String.fromCharCode(byte), ''))
}

function decode(text: string): Float32Array {
  return new Float32Array(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer)
}
