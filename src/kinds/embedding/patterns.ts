// What the vectors say when they are taken together.
import { largest, median, sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, printable } from '../../base/text.ts'
import { dot, normErrorOf, type VectorMeasure } from './measure.ts'
import { ALIKE, sampleOf, similarities, specimen, type Specimen } from './sample.ts'

const mean = (values: number[]): number => sum(values) / values.length
const rootMeanSquare = (values: number[]): number => Math.sqrt(mean(values.map((value) => value * value)))

/** Why these vectors cannot serve as a reference. */
export function refuseReference(measures: VectorMeasure[]): string | false {
  const [first] = measures as [VectorMeasure]
  const odd = measures.find(({ width }) => width !== first.width)
  if (odd) {
    const widthOf = ({ width, id }: VectorMeasure): string => `${formatCount(width)} in case ${printable(id!)}`
    return `the reference's vectors differ in width: ${widthOf(first)}, and ${widthOf(odd)}`
  }

  const kept = measures.filter((one) => one.kept)
  const texts = new Set(kept.map((one) => one.kept!.text ?? one.id))
  if (texts.size < 2) return false
  const lead = specimen(kept[0]!).reference
  return (
    kept.every((one) => dot(specimen(one).reference, lead) >= 1 - ALIKE) &&
    "the reference's vectors all point the same way, whatever the text, so nothing would be checked. Look at its pooling and its inputs"
  )
}

/** A note, when the limit is too loose to tell one text's vector from another's. */
export function tooLooseToTell(measures: VectorMeasure[], minCosine: number): string | false {
  const cosines = similarities(sampleOf(measures).first, 'reference').filter((cosine) => cosine < 1 - ALIKE)
  const usual = median(cosines)
  return (
    usual >= minCosine &&
    `minCosine ${minCosine} would pass another text's vector: the reference's cosine between two texts is about ${formatNumber(usual, 4)}`
  )
}

/** What the differences suggest. `turned` are the vectors whose cosine is too low. */
export function patternIn(measures: VectorMeasure[], turned: VectorMeasure[], resized: boolean): string | false {
  if (turned.length === 0) return resized && lengthsOnly(measures)
  if (turned.every(({ query }) => query) && turned.length > measures.filter(({ query }) => query).length / 2)
    return "Only the queries' vectors differ. Look at the prompt that each side puts before a query."
  const { first, worst } = sampleOf(measures)
  return collapsed(first) || rotated(first) || reordered(first, worst)
}

function lengthsOnly(measures: VectorMeasure[]): string {
  const isUnit = (side: 'reference' | 'candidate'): boolean =>
    largest(measures, ({ norms }) => Math.abs(norms[side] - 1)) < 0.005
  const cause =
    isUnit('reference') === isUnit('candidate')
      ? `by up to ${formatNumber(100 * largest(measures, normErrorOf), 3)}%`
      : `and only the ${isUnit('reference') ? 'reference' : 'candidate'} normalises them to 1`
  return `Only the lengths differ, ${cause}. A search by dot product or by distance changes; one by cosine does not.`
}

function collapsed(sample: Specimen[]): string | false {
  const cosines = similarities(sample, 'candidate')
  return (
    cosines.length >= 3 &&
    cosines.every((cosine) => cosine >= 1 - ALIKE) &&
    `The candidate gives the first ${sample.length} texts the same vector. Look at its pooling and its inputs.`
  )
}

/** The vectors moved far, and the cosines among them hardly at all: neither beside that, nor beside their own spread. */
function rotated(sample: Specimen[]): string | false {
  if (sample.length < 3) return false
  const [before, after] = [similarities(sample, 'reference'), similarities(sample, 'candidate')]
  const change = rootMeanSquare(before.map((cosine, at) => cosine - after[at]!))
  const centre = mean(before)
  const spread = rootMeanSquare(before.map((cosine) => cosine - centre))
  const moved = median(sample.map(({ measure }) => 1 - measure.cosine))
  return (
    change < moved / 10 &&
    change < spread / 4 &&
    "The space is rotated: the cosines among the candidate's own vectors are kept. Re-indexing would fix search; old and new vectors must not mix."
  )
}

function reordered(first: Specimen[], worst: Specimen[]): string | false {
  const all = [...worst, ...first]
  for (const { measure, candidate } of worst) {
    const near = Math.min(0.05, (1 - measure.cosine) / 20)
    const owner = near > ALIKE && all.find(({ reference }) => 1 - dot(candidate, reference) < near)
    if (owner) {
      const [id, other] = [measure, owner.measure].map((one) => printable(one.id!))
      return `Rows seem to be in another order: case ${id} has the vector that the reference gives case ${other}.`
    }
  }
  return false
}
