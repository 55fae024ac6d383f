import { formatCount, plural } from '../../base/text.ts'
import { atMost, ROUNDING } from '../../base/verdict.ts'
import type { Flaw } from '../flaw.ts'
import type { Measure } from '../kind.ts'
import { matchMost } from '../matching.ts'
import { kendall } from './kendall.ts'

export const DEFAULT_K = 10

/** `error` is the largest difference in a score. */
export interface RankingMeasure extends Measure {
  rounding: number
  documents: number
  /** The document with that difference, and both sides' scores of it. */
  document: number
  reference: number
  candidate: number
  /** The smallest and the largest of the candidate's scores less the reference's. */
  shift: [least: number, most: number]
  /** The reference's lowest and highest score. */
  span: [least: number, most: number]
  k: number
  /** The documents of the reference's top `k` that the candidate's lacks. */
  dropped: number[]
  /** `null` when the reference's scores give no order. */
  tau: number | null
  /** The pairs of documents that changed places within the tie margin. */
  excused: number
}

export function measureRanking(
  candidate: number[],
  reference: number[],
  { k: most = DEFAULT_K, tieMargin = 0 }: { k?: number; tieMargin?: number },
): RankingMeasure | Flaw {
  const documents = reference.length
  if (candidate.length !== documents)
    return { flaw: `has ${plural(candidate.length, 'score')}, and the reference ${formatCount(documents)}` }

  const shifts = candidate.map((score, at) => score - reference[at]!)
  const document = shifts.reduce((worst, shift, at) => (Math.abs(shift) > Math.abs(shifts[worst]!) ? at : worst), 0)
  const span = extremes(reference)
  const rounding = ROUNDING.float64 * Math.max(1, -span[0], span[1])
  const areNear = (one: number, other: number): boolean => atMost(Math.abs(one - other), tieMargin, rounding)
  const isNearTie = (a: number, b: number): boolean =>
    areNear(reference[a]!, reference[b]!) && areNear(candidate[a]!, candidate[b]!)

  const k = Math.min(most, documents)
  const [ours, theirs] = [topOf(candidate, k), topOf(reference, k)]
  const [left, entered] = [[...theirs].filter((at) => !ours.has(at)), [...ours].filter((at) => !theirs.has(at))]
  const tied = new Set(matchMost(left.map((at) => entered.filter((other) => isNearTie(at, other)))).values())
  return {
    error: Math.abs(shifts[document]!),
    rounding,
    documents,
    document,
    reference: reference[document]!,
    candidate: candidate[document]!,
    shift: extremes(shifts),
    span,
    k,
    dropped: left.filter((_, at) => !tied.has(at)),
    ...kendall(candidate, reference, tieMargin > 0 ? areNear : () => false),
  }
}

function extremes(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))]
}

/** Equal scores keep the documents' order, as they do in a stable sort. */
function topOf(scores: number[], k: number): Set<number> {
  return new Set([...scores.keys()].sort((a, b) => scores[b]! - scores[a]!).slice(0, k))
}
