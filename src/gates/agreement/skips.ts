import { judgeFigure, sayBreach } from '../../base/figures.ts'
import { sum } from '../../base/statistics.ts'
import { countOf, firstOf, listNames, paragraphs, plural, roundUp, table } from '../../base/text.ts'
import type { Blocker } from '../engine/blockers.ts'
import { failed, type Outcome, passed } from '../engine/result.ts'
import type { CaseRow } from './pairs.ts'

/** The options that cause a skip, by how its reason starts. */
export const SKIPS = {
  options: /^it has \d+ options, and the most is/,
  length: /^it does not fit the \w+: (?!.*(image|options))/,
  position: /^it has .*, and none from position/,
}

/** For each cause among these reasons, the option and the flag that lift it. */
function skipCauses(reasons: string[], noun: string): string[] {
  const cut = noun === 'case' ? ', and truncate: true (--truncate) cuts a longer text' : ''
  const advice: Record<keyof typeof SKIPS, string> = {
    options: 'maxOptions (--max-options) sets the most options.',
    length: `A backend's contextSize (--length) sets the most tokens${cut}.`,
    position: 'fromPosition sets the first position.',
  }
  const causes = Object.keys(SKIPS) as (keyof typeof SKIPS)[]
  return causes.flatMap((cause) => (reasons.some((reason) => SKIPS[cause].test(reason)) ? `  ${advice[cause]}` : []))
}

/** The share that was skipped. A forced text weighs by its positions, and one that has none weighs as a case does. */
function skipShare(rows: CaseRow[], noun: string): { rate: number; headline: string } {
  const skipped = rows.filter((row) => row.skipped)
  const headline = `${countOf(skipped.length, rows.length, noun)} skipped`
  const whole = skipped.filter(({ outputs }) => !outputs).length / rows.length
  const lost = sum(skipped.map(({ outputs = 0 }) => outputs))
  if (lost === 0) return { rate: whole, headline }
  const all = lost + sum(rows.map(({ measures }) => measures.length))
  return { rate: whole + (1 - whole) * (lost / all), headline: `${headline}, with ${countOf(lost, all, 'position')}` }
}

export function judgeSkips(rows: CaseRow[], noun: string, maxSkipRate: number): Outcome {
  const skipped = rows.filter((row) => row.skipped)
  const { rate, headline } = skipShare(rows, noun)
  const figure = judgeFigure('maxSkipRate', rate || 0, maxSkipRate)
  const judged = [figure]
  if (skipped.length === 0) return { ...passed(`${plural(rows.length, noun)} checked, none skipped`), judged }

  const listed = firstOf(skipped, (first) =>
    table(
      [noun, 'reason'],
      first.map((row) => [nameOf(row), row.skipped!]),
      120,
    ),
  )
  const causes = skipCauses(
    skipped.map((row) => row.skipped!),
    noun,
  )
  if (skipped.length === rows.length) return failed(paragraphs(`${headline}, so nothing was checked`, listed, causes))
  if (!figure.broke) return { ...passed(paragraphs(headline, listed, causes)), judged }
  // Rounded up to 1, it would let any share through.
  const passing = [2, 3, 4, 6].map((digits) => roundUp(rate, digits)).find((limit) => limit < 1) ?? 1
  const lead = `${headline}: ${sayBreach(figure)}`
  const advice = `  maxSkipRate is ${maxSkipRate}. Smallest limit that passes: ${passing}`
  return { ...failed(paragraphs(lead, listed, causes, advice)), judged }
}

export function skipNote(rows: CaseRow[], noun: string): string[] {
  return rows.some((row) => row.skipped) ? [skipShare(rows, noun).headline] : []
}

/** A candidate that takes less than its reference has regressed, unless the gate gave a `maxSkipRate` to accept that. */
export function skipFindings(
  rows: CaseRow[],
  noun: string,
  accepted: boolean,
): { notes: string[]; blockers: Blocker[] } {
  const notes = skipNote(rows, noun)
  const refused = rows.filter((row) => row.refused)
  if (refused.length === 0) return { notes, blockers: [] }
  const found = `only the candidate refused ${countOf(refused.length, rows.length, noun)}: ${listNames(refused.map(nameOf), 3)}`
  if (accepted) return { notes: [...notes, found], blockers: [] }
  return {
    notes,
    blockers: [{ kind: 'refusedCases', message: `${found}. If it is meant to take less, give maxSkipRate` }],
  }
}

const nameOf = ({ suite, index }: CaseRow): string => `${suite}/${index}`
