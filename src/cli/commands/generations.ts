import { formatFigure } from '../../base/figures.ts'
import { formatCount, printable, table } from '../../base/text.ts'
import { compareGenerations, GENERATIONS_RULES } from '../../gates/generations/compare-generations.ts'
import type { GenerationsOptions, GenerationsResult, MatchName } from '../../gates/generations/result.ts'
import { defineCommand, numberFlag } from '../command.ts'

export default defineCommand({
  flags: {
    generations: { value: 'FILE', required: true, help: "A JSON Lines file with both backends' rows" },
    'backend-a': { value: 'NAME', required: true, help: "The reference, as in the rows' backend field" },
    'backend-b': { value: 'NAME', required: true, help: 'The candidate' },
    phase: { value: 'warmup|timed', rule: GENERATIONS_RULES.phase, help: 'Compare only this phase' },
    'run-idx': numberFlag('N', GENERATIONS_RULES.runIdx, 'Compare only this run'),
    'min-match-rate': numberFlag(
      'RATE',
      GENERATIONS_RULES.minMatchRate,
      'The share of pairs whose text must match (default 1)',
    ),
  },

  async run(flags, { signal }) {
    const result = await compareGenerations({
      generations: flags.generations,
      backendA: flags['backend-a'],
      backendB: flags['backend-b'],
      phase: flags.phase as GenerationsOptions['phase'],
      runIdx: flags['run-idx'],
      minMatchRate: flags['min-match-rate'],
      signal,
    })
    return { pass: result.pass, json: result, summary: summarise(result), failure: result.message }
  },
})

function summarise(result: GenerationsResult): string {
  const labels: [MatchName, string][] = [
    ['text', 'same text'],
    ['visible_token_id', 'same visible token ids'],
    ['all_token_id', 'same token ids'],
    ['backend_a_exact', `exact_match in ${printable(result.backend_a, 20)}`],
    ['backend_b_exact', `exact_match in ${printable(result.backend_b, 20)}`],
  ]
  const rows = labels.map(([tally, label]) => [
    label,
    formatCount(result[`${tally}_match_count`]),
    formatFigure({ name: 'minMatchRate', value: result[`${tally}_match_rate`] }),
  ])
  const headline = `${result.pass ? '✓' : '✗'} ${result.message.split('\n')[0]}`
  return [headline, '', ...table(['', 'pairs', 'rate'], rows), ''].join('\n')
}
