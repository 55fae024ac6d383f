import { is } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { countOf, formatCount, formatNumber, listNames, roundUp } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { tableOf } from '../../base/view.ts'
import { shownFigure } from '../describe.ts'
import { explain, type ExplainedVerdict, explainedView } from '../explain.ts'
import type { Criterion, Description, Judged, Kind, Setting } from '../kind.ts'
import type { FoundMeasure, Unmatched } from './measure.ts'

export interface FoundLimits {
  /** Micro F1 over all cases, with the reference as the truth. Default 1. */
  minF1?: number | false
  /** The largest share of one label's finds that is lost. A label with fewer than 10 counts as having 10. */
  maxLabelLoss?: number | false
  /** The largest difference in the scores of a match. */
  maxScoreError?: number | false
  /** What only one side found does not count when its score is within this of `threshold`. Default 0. */
  tieMargin?: number
  /** The score under which the model drops what it found. It only serves `tieMargin`. */
  threshold?: number
}

interface Counts {
  matched: number
  /** Found by the reference alone, and by the candidate alone. Those that `tieMargin` excused are in neither. */
  lost: number
  added: number
}

export interface FoundVerdict extends ExplainedVerdict<'minF1' | 'maxLabelLoss' | 'maxScoreError'>, Counts {
  excused: number
  /** The labels with the most differences first. */
  labels: ({ label: string } & Counts)[]
}

interface Words {
  kind: string
  matcher: string
  check: string
  one: string
  many: string
  /** The default `threshold`, given the lowest score of the run. */
  threshold(lowest: number): number
  settings?: Record<string, Setting>
}

// Below this, a difference in scores is not worth a note.
const NOTED_SCORE_ERROR = 0.02

// Rounding alone can cost a rare label its one or two finds.
const FEW_FINDS = 10
const lossOf = ({ matched, lost }: Counts): number => lost / Math.max(matched + lost, FEW_FINDS)
const f1Of = ({ matched, lost, added }: Counts): number => (2 * matched) / (2 * matched + lost + added)

/** All of a kind of found things but how they are read, matched and broken. */
export function judgingFound(
  words: Words,
): Pick<Kind<unknown, FoundMeasure, FoundLimits>, 'criteria' | 'refuse' | 'view'> {
  const { kind, matcher, check, one, many } = words

  /** The cases, without what the tie margin excuses. */
  function decided(cases: FoundMeasure[], limits: FoundLimits): FoundMeasure[] {
    const { tieMargin = 0, threshold = words.threshold(-largest(cases, ({ lowest }) => -(lowest ?? 1))) } = limits
    if (tieMargin === 0) return cases
    const counts = ({ score }: Unmatched): boolean => score === undefined || !atMost(score, threshold + tieMargin)
    return cases.map((each) => ({ ...each, lost: each.lost.filter(counts), added: each.added.filter(counts) }))
  }

  function describe(judged: Judged<FoundMeasure, FoundLimits>): Description {
    const { limits, measured } = judged
    const measures = decided(judged.measures, limits)
    const [counts, all] = [countAll(measures), countAll(judged.measures)]
    const excused = all.lost + all.added - counts.lost - counts.added
    const labels = byLabel(measures)
    const changed = labels.filter(({ lost, added }) => lost + added > 0)
    const gone = labels.filter(({ matched, lost }) => matched === 0 && lost > 0)
    const mostLost = labels.toSorted((a, b) => lossOf(b) - lossOf(a))[0]?.label
    const differing = measures.filter(({ lost, added }) => lost.length + added.length > 0)
    const { maxScoreError: scoreError = 0 } = measured
    const total = all.matched + all.lost
    return explain(
      { ...judged, measures },
      {
        kind,
        limits: {
          minF1: { blame: ({ lost, added }) => lost.length + added.length },
          maxLabelLoss: {
            blame: ({ lost }) => lost.filter(({ label }) => label === mostLost).length,
          },
          maxScoreError: { blame: ({ scoreError }) => scoreError ?? 0 },
        },
        summary: `${formatCount(counts.lost)} of ${formatCount(total)} ${total === 1 ? one : many} lost and ${formatCount(counts.added)} added, in ${countOf(differing.length, measures.length, 'case')}`,
        columns: ({ lost, added, scoreError }) => ({
          lost: show(lost),
          added: show(added),
          ...(judged.breaches.has('maxScoreError') && { 'score error': String(roundUp(scoreError ?? 0, 3)) }),
        }),
        details: [
          labels.length > 1 &&
            changed.length > 0 &&
            `By label: ${listNames(changed.map(({ label, lost, added }) => `${label} ${lost} lost and ${added} added`))}.`,
        ],
        notes: [
          judged.breaches.size === 0 &&
            gone.length > 0 &&
            `the candidate lost every ${one} of ${listNames(gone.map(({ label, lost }) => `${label} (${lost})`))}`,
          excused > 0 &&
            `${formatCount(excused)} ${excused === 1 ? one : many} that only one side found lay within tieMargin ${limits.tieMargin}, and did not count`,
          limits.maxScoreError === false &&
            scoreError > NOTED_SCORE_ERROR &&
            `the scores of matching ${many} differ by up to ${shownFigure(judged, 'maxScoreError')}, which only maxScoreError would limit`,
          measures.some(({ byWord }) => byWord) &&
            'spans without bounds were matched by their words, so a move to another place with the same word is not seen',
          measures.some(({ spelledByOne }) => spelledByOne) &&
            'only one side gives each entity its word, so a change in their case, accents or spaces is not seen',
        ],
        figures: { ...counts, excused, labels },
      },
    )
  }

  const criterion: Criterion<FoundMeasure, FoundLimits> = {
    matcher,
    check,
    limits: {
      minF1: {
        bound: 'min',
        default: 1,
        range: is.fraction,
        loosest: 0,
        help: "The lowest F1 of spans or boxes, against the reference's (default 1)",
        of: (cases, limits) => f1Of(countAll(decided(cases, limits))),
        each: { of: (one) => f1Of(countAll([one])) },
      },
      maxLabelLoss: {
        bound: 'max',
        default: false,
        range: is.fraction,
        loosest: 1,
        help: "The largest share of one label's spans or boxes that is lost",
        of: (cases, limits) => Math.max(0, ...byLabel(decided(cases, limits)).map(lossOf)),
      },
      maxScoreError: {
        bound: 'max',
        default: false,
        range: is.nonNegative,
        loosest: 1,
        help: 'The largest difference in a score (default 0.02 for rank)',
        of(cases) {
          const errors = cases.flatMap(({ scoreError }) => scoreError ?? [])
          return errors.length > 0 ? largest(errors, (error) => error) : NaN
        },
        each: { of: ({ scoreError }) => scoreError ?? undefined },
      },
    },
    settings: {
      ...words.settings,
      tieMargin: {
        default: 0,
        range: is.fraction,
        loosest: 1,
        help: 'A closer call than this is a near-tie (default 0)',
      },
      threshold: {
        default: undefined,
        range: is.fraction,
        help: 'The score under which the model drops a span or a box, for --tie-margin',
      },
    },
    describe,
  }

  return {
    criteria: [criterion],
    refuse(cases, limits) {
      const { matched, lost, added } = countAll(decided(cases, limits))
      if (matched + lost + added > 0) return false
      return countAll(cases).lost > 0
        ? `tieMargin ${limits.tieMargin} excuses every ${one} of the reference, so nothing was checked`
        : `the reference finds no ${one} in any case, so nothing was checked. Give cases in which it finds some.`
    },
    view: explainedView<FoundVerdict>(kind, ({ labels }) => [
      tableOf(
        'By label',
        ['label', 'matched', 'lost', 'added'],
        labels.map(({ label, matched, lost, added }) => [label, ...[matched, lost, added].map(formatCount)]),
        1,
      ),
    ]),
  }
}

function countAll(cases: FoundMeasure[]): Counts {
  const count = (name: keyof Counts): number => cases.reduce((total, one) => total + one[name].length, 0)
  return { matched: count('matched'), lost: count('lost'), added: count('added') }
}

function byLabel(cases: FoundMeasure[]): FoundVerdict['labels'] {
  const labels = new Map<string, FoundVerdict['labels'][number]>()
  const row = (label: string): Counts =>
    labels.get(label) ?? labels.set(label, { label, matched: 0, lost: 0, added: 0 }).get(label)!
  for (const { matched, lost, added } of cases) {
    for (const label of matched) row(label).matched++
    for (const { label } of lost) row(label).lost++
    for (const { label } of added) row(label).added++
  }
  return [...labels.values()].sort((a, b) => b.lost + b.added - a.lost - a.added || b.matched - a.matched)
}

function show([first, ...more]: Unmatched[]): string {
  if (!first) return '–'
  const score = first.score === undefined ? '' : ` (${formatNumber(first.score)})`
  return `${first.label} ${first.place}${score}${more.length > 0 ? `, ${formatCount(more.length)} more` : ''}`
}
