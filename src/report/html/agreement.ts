import { formatCount, roundUp } from '../../base/text.ts'
import type { AgreementResult } from '../../gates/agreement/gate.ts'
import { type Content, duration, figure, percent, table, tiles } from './markup.ts'
import { probabilityFigures } from './probability.ts'

export function agreementFigures(result: AgreementResult): Content {
  const { choice, probability, accuracy, suites, skipped, reference_p50_ms, candidate_p50_ms } = result
  const bySuite = suites.map(({ suite, checked, choice_agreement, skipped, max_probability_error: error }) => [
    suite,
    formatCount(checked),
    formatCount(skipped),
    formatCount(checked - choice_agreement),
    figure(error === null ? null : roundUp(error, 3)),
  ])
  const bothSides = {
    Flipped: choice?.compared && formatCount(choice.flipped),
    'Accuracy, reference → candidate': !!accuracy && `${percent(accuracy.reference)} → ${percent(accuracy.candidate)}`,
    'Median time': reference_p50_ms !== null && `${duration(reference_p50_ms)} → ${duration(candidate_p50_ms!)}`,
  }
  return [
    probability?.compared ? probabilityFigures(probability, result.unit, bothSides) : tiles(bothSides),
    suites.length > 1 && table('By suite', ['Suite', 'Checked', 'Skipped', 'Flipped', 'Largest error'], bySuite, 1),
    table(
      'Skipped cases',
      ['Case', 'Reason'],
      skipped.map(({ suite, index, reason }) => [`${suite}/${index}`, reason]),
    ),
  ]
}
