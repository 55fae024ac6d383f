import { largest, thinned } from '../../base/statistics.ts'
import { formatCount, formatNumber, plural, roundUp } from '../../base/text.ts'
import { figure, tableOf, tiles, type View } from '../../base/view.ts'
import { kind as chat } from '../../kinds/chat/index.ts'
import { probabilityView } from '../../kinds/distribution/view.ts'
import * as KINDS from '../../kinds/index.ts'
import type { Kind } from '../../kinds/kind.ts'
import { figurePlot } from '../../kinds/spread.ts'
import { outputsView } from '../../tasks/tensors/survey.ts'
import { showShare } from './accuracy.ts'
import type { AgreementFigures } from './figures.ts'

export function agreementView(result: AgreementFigures): View {
  const times = (['reference', 'candidate'] as const).map((side) => [
    side,
    ...(['load', 'p50', 'p95', 'total_p50'] as const).map((name) => figure(result[`${side}_${name}_ms`])),
  ])
  const skipped = result.skipped.map(({ suite, index, reason }) => [`${suite}/${index}`, reason])
  return [
    ...('suites' in result ? choiceView(result) : errorView(result)),
    ...outputsView(result),
    result.candidate_p50_ms !== null &&
      tableOf('Times, in ms', ['side', 'load', 'p50', 'p95', 'p50 with preparation'], times, 1),
    tableOf('Skipped cases', ['case', 'reason'], skipped),
  ]
}

const CLASSES_SHOWN = 20

function choiceView(result: AgreementFigures): View {
  const { choice, probability, accuracy, suites, unit } = result
  // A result from an older release has no `accuracy_change`.
  const change = result.accuracy_change ?? null
  const bySuite = suites.map(({ suite, checked, choice_agreement, skipped, max_probability_error: error }) => [
    suite,
    ...[checked, skipped, choice_agreement].map(formatCount),
    figure(error === null ? null : roundUp(error, 3)),
  ])
  const bothSides = {
    flipped: choice?.compared === true && formatCount(choice.flipped),
    'near-ties': choice?.compared === true && choice.nearTies > 0 && formatCount(choice.nearTies),
    [`accuracy on ${plural(accuracy?.cases ?? 0, 'case')}, reference → candidate`]:
      accuracy !== null && `${showShare(accuracy.reference)} → ${showShare(accuracy.candidate)}`,
    'accuracy drop, 95% interval': change !== null && change.interval.map((end) => formatNumber(end)).join(' to '),
  }
  const classes = change?.classes ?? []
  const byClass = classes
    .slice(0, CLASSES_SHOWN)
    .map((one) => [
      one.class,
      formatCount(one.cases),
      ...[one.reference, one.candidate].map(showShare),
      ...[one.broke, one.mended].map(formatCount),
    ])
  const classTitle = `Accuracy by class${classes.length > CLASSES_SHOWN ? `: the ${CLASSES_SHOWN} of ${formatCount(classes.length)} that lost most` : ''}`
  return [
    ...(probability?.compared ? probabilityView(probability, unit, bothSides) : [tiles(bothSides)]),
    tableOf(classTitle, ['class', 'cases', 'reference', 'candidate', 'broke', 'fixed'], byClass, 1),
    tableOf('By suite', ['suite', `${unit}s`, 'skipped', 'same choice', 'largest error'], bySuite, 1),
  ]
}

/** The kind's own view, or else every case's error, beside the limit that bounds the worst. */
function errorView({ cases, unit, verdict }: AgreementFigures): View {
  const own = Object.values<{ kind: Kind }>({ ...KINDS, chat: { kind: chat } }).flatMap(
    ({ kind }) => (verdict && kind.view?.(verdict)) ?? [],
  )
  if (own.some(Boolean)) return own
  const errors = cases.flatMap((one) => ('error' in one && typeof one.error === 'number' ? one.error : []))
  const worst = largest(errors, (error) => error)
  const judged = verdict?.judged?.find(({ value, limit }) => value === worst && limit !== false)
  return [
    judged !== undefined && {
      type: 'plots',
      plots: [figurePlot(judged, thinned(errors.toSorted((a, b) => b - a)), unit)],
    },
  ]
}
