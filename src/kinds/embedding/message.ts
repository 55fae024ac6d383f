import { sum, thinned } from '../../base/statistics.ts'
import { countOf, firstOf, formatNumber, paragraphs, plural, roundScore, table, WORST_SHOWN } from '../../base/text.ts'
import { atLeast, type FullVerdict } from '../../base/verdict.ts'
import { NO_LIMIT_PASSES, shownFigure } from '../describe.ts'
import type { Description, Judged } from '../kind.ts'
import { type EmbeddingLimits, type EmbeddingVerdict, keepsNorm } from './limits.ts'
import { normErrorOf, type VectorMeasure } from './measure.ts'
import { patternIn, tooLooseToTell } from './patterns.ts'

export const VECTOR_HEADER = ['case', 'cosine', 'reference norm', 'candidate norm']

export function vectorRow({ id, cosine, referenceNorm, candidateNorm }: EmbeddingVerdict['worst'][number]): string[] {
  return [id, String(roundScore(cosine, 3)), formatNumber(referenceNorm, 5), formatNumber(candidateNorm, 5)]
}

/** What a search adds to the message. */
interface SearchLines {
  headline: string | false
  listed(most: number): string[]
  hint: string | false
  summary: string
}

export function describeVectors(judged: Judged<VectorMeasure, EmbeddingLimits>, search?: SearchLines): Description {
  const { measures, limits, breaches } = judged
  const { minCosine = false, maxNormError = false } = limits
  const turned = measures.filter(({ cosine }) => minCosine !== false && !atLeast(cosine, minCosine))
  const resized = measures.filter((one) => maxNormError !== false && !keepsNorm(normErrorOf(one), maxNormError))
  turned.sort((a, b) => a.cosine - b.cosine)
  resized.sort((a, b) => normErrorOf(b) - normErrorOf(a))
  const failing = [...new Set([...turned, ...resized])]
  const worst =
    failing.length > 0 ? failing : measures.filter(({ error }) => error > 0).sort((a, b) => b.error - a.error)

  const cosines = measures.map(({ cosine }) => cosine).sort((a, b) => a - b)
  const figures: Omit<EmbeddingVerdict, keyof FullVerdict> = {
    kind: 'embedding',
    vectors: measures.length,
    width: measures[0]!.width,
    limits,
    meanCosine: sum(cosines) / cosines.length,
    cosines: thinned(cosines),
    worst: worst.slice(0, WORST_SHOWN).map(({ id = '0', cosine, norms }) => ({
      id,
      cosine,
      referenceNorm: norms.reference,
      candidateNorm: norms.candidate,
    })),
  }
  const notes = [(minCosine !== false && tooLooseToTell(measures, minCosine)) || []].flat()
  if (measures.some(({ asNumbers }) => asNumbers))
    notes.push("the vectors' bytes were read as numbers, since they are not spread as packed bits are")
  const summary = `lowest cosine ${shownFigure(judged, 'minCosine')}, mean ${roundScore(figures.meanCosine, 3)}, largest norm error ${shownFigure(judged, 'maxNormError')}`
  if (breaches.size === 0) {
    const message = `${plural(measures.length, 'vector')} within the limits: ${summary}`
    return { message: search ? `${message}; ${search.summary}` : message, figures, notes }
  }

  const some = ({ length }: unknown[]): string => countOf(length, measures.length, 'vector')
  const headline = [
    turned.length > 0 && `the cosine is below ${minCosine} (minCosine) in ${some(turned)}`,
    resized.length > 0 && `the length is off by more than ${maxNormError} (maxNormError) in ${some(resized)}`,
    search?.headline,
  ]
  // Two tables share the lines of one.
  const most = failing.length > 0 && search?.headline ? 4 : WORST_SHOWN
  const passing = [...breaches].map((way) => way.join(' ')).join(', with ')
  const closing = [
    patternIn(measures, turned, resized.length > 0) || search?.hint,
    `Vectors: ${summary}.`,
    search && `Search: ${search.summary}.`,
    [...breaches.values()].includes(undefined) ? NO_LIMIT_PASSES : `Nearest limit that passes: ${passing}`,
  ]
  const message = paragraphs(
    headline.filter(Boolean).join('; '),
    failing.length > 0 &&
      firstOf(failing, ({ length }) => table(VECTOR_HEADER, figures.worst.slice(0, length).map(vectorRow)), most),
    Boolean(search?.headline) && search!.listed(most),
    closing.flatMap((line) => (line ? `  ${line}` : [])),
  )
  return { message, figures, notes }
}
