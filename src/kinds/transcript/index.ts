import { is } from '../../base/options.ts'
import { largest, sum } from '../../base/statistics.ts'
import { countOf, formatCount, plural } from '../../base/text.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { byCase, compare } from '../compare.ts'
import { explain, type ExplainedVerdict, explainedView } from '../explain.ts'
import { swappedRows } from '../faults.ts'
import type { Description, Judged, Kind } from '../kind.ts'
import { measureTranscript, type TranscriptMeasure } from './measure.ts'
import { type Heard, isWrapped, readTranscript, type Transcript } from './read.ts'
import { wordsOf } from './words.ts'

/** One recording's transcript, or an array of those, or an object of them by case id. */
export type Transcripts =
  | Transcript
  | readonly Transcript[]
  | Readonly<Record<string, Transcript>>
  | ReadonlyMap<string, Transcript>

export interface TranscriptLimits {
  /** The word edits of all cases, as a share of the reference's words. Default 0. */
  maxWordErrorRate?: number | false
  /** The same by character, for scripts that put no space between words. */
  maxCharacterErrorRate?: number | false
  /** Where both sides have `chunks`: the most seconds by which one's start or end may move. Default 0.5. */
  maxTimeError?: number | false
}

export interface TranscriptOptions extends TranscriptLimits {
  /** Fold case and sentence punctuation first. Default true. */
  normalize?: boolean
}

export interface TranscriptVerdict extends ExplainedVerdict<keyof TranscriptLimits> {
  /** The reference's words, and the fewest edits that turn them into the candidate's. */
  words: number
  edits: number
}

type Count = 'words' | 'wordEdits' | 'characters' | 'characterEdits'
const total = (cases: TranscriptMeasure[], name: Count): number => sum(cases.map((one) => one[name]))

const DEFAULT_SECONDS = 0.5
const hasTimes = (cases: TranscriptMeasure[]): boolean => cases.some(({ timeError }) => timeError !== undefined)
const timeErrorOf = ({ timeError = 0 }: TranscriptMeasure): number => timeError

// At a rate of 1, a candidate that says nothing would pass.
const RATE = { bound: 'max', range: is.fraction, loosest: 1 } as const

/** What a model heard. */
export const kind: Kind<Heard, TranscriptMeasure, TranscriptOptions> = {
  criteria: [
    {
      matcher: 'toAgreeOnTranscript',
      check: 'agrees on the transcript',
      limits: {
        maxWordErrorRate: {
          ...RATE,
          default: 0,
          help: "The word error rate against the reference's transcripts (default 0)",
          of: (cases) => total(cases, 'wordEdits') / Math.max(1, total(cases, 'words')),
          each: { of: ({ wordEdits, words }) => wordEdits / Math.max(1, words) },
        },
        maxCharacterErrorRate: {
          ...RATE,
          default: false,
          help: 'A limit on the character error rate',
          of: (cases) => total(cases, 'characterEdits') / Math.max(1, total(cases, 'characters')),
          each: { of: ({ characterEdits, characters }) => characterEdits / Math.max(1, characters) },
        },
        maxTimeError: {
          bound: 'max',
          default: DEFAULT_SECONDS,
          range: is.nonNegative,
          whereMeasured: true,
          help: 'The most seconds by which a timestamp may move (default 0.5)',
          of: (cases) => (hasTimes(cases) ? largest(cases, timeErrorOf) : NaN),
          each: { of: ({ timeError }) => timeError },
        },
      },
      describe,
    },
  ],
  reading: { normalize: is.boolean },
  read: readTranscript,
  readCases: (raw) => byCase(raw, isWrapped(raw), readTranscript),
  measure: measureTranscript,
  refuse,
  faults: () => ({
    'nothing heard': () => ({ text: '' }),
    'the second half cut': ({ text, chunks }) => {
      const words = wordsOf(text)
      return { text: words.slice(0, words.length >> 1).join(' '), chunks }
    },
    'said twice': ({ text, chunks }) => ({ text: `${text} ${text}`, chunks }),
    'swapped rows': swappedRows(),
  }),
  view: explainedView('transcript'),
}

export const comparisons = { toAgreeOnTranscript: compareTranscripts }

/** Does the candidate hear the reference's words? This is `toAgreeOnTranscript` without a test runner. */
export function compareTranscripts(
  candidate: unknown,
  reference: Transcripts,
  options: TranscriptOptions = {},
): TranscriptVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, options)
}

function refuse(cases: TranscriptMeasure[], limits: TranscriptOptions): string | false {
  if (total(cases, 'words') + total(cases, 'wordEdits') === 0)
    return 'the reference hears no word in any case, so nothing was checked. Give recordings with speech in them.'
  const { maxWordErrorRate, maxCharacterErrorRate, maxTimeError } = limits
  const restsOnTimes =
    maxTimeError !== false && [maxWordErrorRate, maxCharacterErrorRate].every((rate) => rate === false || rate === 1)
  return (
    restsOnTimes &&
    !hasTimes(cases) &&
    'only maxTimeError is left, and there are no timestamps to compare, so nothing was checked'
  )
}

function describe(judged: Judged<TranscriptMeasure, TranscriptOptions>): Description {
  const { measures: cases } = judged
  const [words, edits] = [total(cases, 'words'), total(cases, 'wordEdits')]
  const differing = cases.filter(({ wordEdits }) => wordEdits > 0).length
  const folded = cases.filter((one) => one.folded).length
  const { maxTimeError = false } = judged.limits
  const untimed = cases.filter((one) => one.untimed).length
  return explain(judged, {
    kind: 'transcript',
    limits: {
      maxWordErrorRate: { blame: ({ wordEdits }) => wordEdits },
      maxCharacterErrorRate: { blame: ({ characterEdits }) => characterEdits },
      maxTimeError: { blame: timeErrorOf },
    },
    summary: `${plural(edits, 'edit')} to ${plural(words, 'word')}, in ${countOf(differing, cases.length, 'case')}`,
    columns: ({ wordEdits, excerpts, timeError }) => ({
      edits: formatCount(wordEdits),
      ...(judged.breaches.has('maxTimeError') && { 'seconds off': String(timeError ?? '–') }),
      reference: excerpts?.reference || '–',
      candidate: excerpts?.candidate || '–',
    }),
    notes: [
      maxTimeError !== false &&
        maxTimeError !== DEFAULT_SECONDS &&
        !hasTimes(cases) &&
        'maxTimeError had no timestamps to compare',
      untimed > 0 &&
        `in ${countOf(untimed, cases.length, 'case')} a chunk has none with the same words on the other side, so its times were not compared`,
      folded > 0 &&
        `${countOf(folded, cases.length, 'transcript')} changed only in case or punctuation, which counts with normalize: false`,
    ],
    figures: { words, edits },
  })
}
