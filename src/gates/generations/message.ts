import { formatFigure } from '../../base/figures.ts'
import { formatCount, plural, printable } from '../../base/text.ts'
import { textAround } from '../../kinds/generation/excerpt.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import { showKey } from './backend-rows.ts'
import type { GenerationsResult, SampleDifference } from './result.ts'

type GenerationsFigures = Omit<GenerationsResult, 'pass' | 'message' | 'measured' | 'notes'>

export function describeGenerations(figures: GenerationsFigures, figure: number, ratePass: boolean): string {
  const { overlapping_examples: pairs, text_match_count: matches, num_empty_text_examples: empty } = figures
  const [a, b] = [printable(figures.backend_a, 30), printable(figures.backend_b, 30)]
  const [rate, allEmpty] = [formatFigure({ name: 'minMatchRate', value: figure }), empty === pairs]
  const lines = [`${a} and ${b} give the same text in ${formatCount(matches)} of ${plural(pairs, 'pair')}`]
  if (pairs === 0) lines[0] = `${a} and ${b} have no example in common, so nothing was compared`
  else if (allEmpty) lines[0] = `no pair of ${a} and ${b} has any generated_text, so nothing was compared`
  else if (!ratePass) {
    const among = figure === figures.text_match_rate ? '' : ' among those with text'
    lines[0] += `: a rate of ${rate}${among}, where ${figures.min_match_rate || 'more than 0'} is needed (minMatchRate)`
  }
  if (empty > 0 && !allEmpty) lines[0] += ` (${formatCount(empty)} without text on either side)`

  const explainsRate = !ratePass && pairs > 0 && !allEmpty
  if (explainsRate) {
    lines.push('', ...figures.sample_differences.slice(0, 3).flatMap((sample) => describeSample(sample, a, b)))
  }
  const oneSided = [
    { name: a, count: figures.num_only_in_a, keys: figures.only_in_a },
    { name: b, count: figures.num_only_in_b, keys: figures.only_in_b },
  ]
  for (const { name, count, keys } of oneSided.filter(({ count }) => count > 0)) {
    lines[0] += `; ${plural(count, 'row')} only in ${name}`
    lines.push('', `  Only in ${name}:`, ...keys.slice(0, 3).map((key) => `    ${showKey(key)}`))
    if (count > 3) lines[lines.length - 1] += `, and ${formatCount(count - 3)} more`
  }
  if (explainsRate && figure > 0) lines.push('', `  Nearest limit that the text passes: a match rate of ${rate}`)
  return lines.join('\n')
}

function describeSample({ key, text_a: first, text_b: second }: SampleDifference, a: string, b: string): string[] {
  const at = firstDifference(first ?? '', second ?? '') ?? 0
  const line = (name: string, text: string | null): string =>
    `    ${name.padEnd(Math.max(a.length, b.length))}  ${text === null ? 'has no generated_text' : textAround(text, at)}`
  return [`  ${showKey(key)}`, line(a, first), line(b, second)]
}
