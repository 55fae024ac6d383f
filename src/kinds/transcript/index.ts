import { isRecord } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { countOf, describeValue, formatCount, plural } from '../../base/text.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { byCase, compare } from '../compare.ts'
import { explain, type ExplainedVerdict, explainedView } from '../explain.ts'
import { swappedRows } from '../faults.ts'
import type { Flaw } from '../flaw.ts'
import type { Description, Judged, Kind } from '../kind.ts'
import { measureTranscript, type TranscriptMeasure } from './measure.ts'
import { wordsOf } from './words.ts'

/** The text, or what a Transformers pipeline gives. */
type Transcript = string | { text: string }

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

// At a rate of 1, a candidate that says nothing would pass.
const RATE = { bound: 'max', range: is.fraction, loosest: 1 } as const

/** What a model heard. */
export const kind: Kind<string, TranscriptMeasure, TranscriptOptions> = {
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
      },
      describe,
    },
  ],
  reading: { normalize: is.boolean },
  read: readTranscript,
  readCases: (raw) => byCase(raw, isWrapped(raw), readTranscript),
  measure: measureTranscript,
  refuse: (cases) =>
    total(cases, 'words') + total(cases, 'wordEdits') === 0 &&
    'the reference hears no word in any case, so nothing was checked. Give recordings with speech in them.',
  faults: () => ({
    'nothing heard': () => '',
    'the second half cut': (text) => {
      const words = wordsOf(text)
      return words.slice(0, words.length >> 1).join(' ')
    },
    'said twice': (text) => `${text} ${text}`,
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

/** Beside any other member, `text` is a case's name, and neither may be dropped. */
function isWrapped(raw: unknown): boolean {
  return isRecord(raw) && 'text' in raw && Object.keys(raw).every((name) => name === 'text' || name === 'chunks')
}

function readTranscript(raw: unknown): string | Flaw {
  const text = isRecord(raw) && 'text' in raw ? raw.text : raw
  return typeof text === 'string' ? text : { flaw: `is ${describeValue(raw)}, not a transcript` }
}

function describe(judged: Judged<TranscriptMeasure, TranscriptOptions>): Description {
  const { measures: cases } = judged
  const [words, edits] = [total(cases, 'words'), total(cases, 'wordEdits')]
  const differing = cases.filter(({ wordEdits }) => wordEdits > 0).length
  const folded = cases.filter((one) => one.folded).length
  return explain(judged, {
    kind: 'transcript',
    limits: {
      maxWordErrorRate: { blame: ({ wordEdits }) => wordEdits },
      maxCharacterErrorRate: { blame: ({ characterEdits }) => characterEdits },
    },
    summary: `${plural(edits, 'edit')} to ${plural(words, 'word')}, in ${countOf(differing, cases.length, 'case')}`,
    columns: ({ wordEdits, excerpts }) => ({
      edits: formatCount(wordEdits),
      reference: excerpts?.reference || '–',
      candidate: excerpts?.candidate || '–',
    }),
    notes: [
      folded > 0 &&
        `${countOf(folded, cases.length, 'transcript')} changed only in case or punctuation, which counts with normalize: false`,
    ],
    figures: { words, edits },
  })
}
