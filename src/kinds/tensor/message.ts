import { sayBreach } from '../../base/figures.ts'
import { largest, sum } from '../../base/statistics.ts'
import { countOf, firstOf, paragraphs, plural, printable, roundUp, table } from '../../base/text.ts'
import { atLeast, atMost } from '../../base/verdict.ts'
import { breachOf, NO_LIMIT_PASSES, shownFigure } from '../describe.ts'
import { sayFlaw } from '../flaw.ts'
import type { Description, Judged } from '../kind.ts'
import { flawOf } from './align.ts'
import type { TensorLimits, TensorVerdict } from './limits.ts'
import { type OutputMeasure, showNumber } from './output.ts'

const OTHERS_SHOWN = 5

export function describeOutputs(judged: Judged<OutputMeasure, TensorLimits>): Description {
  const { measures: outputs, limits, measured } = judged
  const diverged = outputs.filter((output) => breachesIn(output, limits))
  const figures = {
    values: sum(outputs.map(({ values }) => values)),
    mismatches: sum(outputs.map(({ mismatches }) => mismatches)),
    maxError: largest(outputs, ({ error }) => error),
    ...((limits.maxNmse !== false || limits.minCosine !== false) && {
      nmse: measured.maxNmse!,
      cosine: measured.minCosine!,
    }),
    diverged: diverged.flatMap(({ id }) => id ?? []),
  } satisfies Partial<TensorVerdict>
  const notes = leftOut(outputs, limits, figures.values)

  const [first, ...others] = diverged
  // Each type has a tolerance of its own, and the figure is that of the output which needs most.
  const { atol, rtol } = outputs.find(({ atolNeeded }) => atolNeeded === measured.atol) ?? outputs[0]!
  const used = limits.atol === false ? {} : { atol, rtol }
  if (!first) {
    const scope =
      plural(figures.values, 'value') + (outputs[0]!.id === undefined ? '' : ` in ${plural(outputs.length, 'output')}`)
    const within = limits.atol === false ? 'the limits' : [...new Set(outputs.map(showTolerance))].join(' or ')
    const whole =
      figures.nmse === undefined
        ? ''
        : `, NMSE ${shownFigure(judged, 'maxNmse')}, cosine ${shownFigure(judged, 'minCosine')}`
    return {
      message: `${scope} within ${within} (largest error ${showNumber(roundUp(figures.maxError, 3))}${whole})`,
      notes,
      figures,
      limits: used,
    }
  }

  const count = countOf(diverged.length, outputs.length, 'output')
  const lead = first.id === undefined ? '' : `"${printable(first.id)}" is the first to diverge (${count}): `
  const withNaN = outputs.find(({ nanAt }) => nanAt)
  const nan = withNaN ? `; ${sayFlaw('the candidate', flawOf(withNaN.id, `has NaN at ${withNaN.nanAt}`))}` : ''
  const message = paragraphs(
    lead + breachesIn(first, limits) + worstOfAll(judged, first) + nan,
    first.worst.length > 0 && table(['at', 'reference', 'candidate', 'error', 'allowed'], first.worst),
    firstOf(others, (some) => some.map((one) => `  "${printable(one.id!)}": ${breachesIn(one, limits)}`), OTHERS_SHOWN),
    `  ${advice(judged)}`,
  )
  return { message, notes, figures, limits: used, broken: withNaN !== undefined }
}

/** The row's figures are those of the worst output, which need not be the first to diverge. */
function worstOfAll(judged: Judged<OutputMeasure, TensorLimits>, first: OutputMeasure): string {
  const worse = Object.entries({ maxNmse: first.nmse, minCosine: first.cosine })
    .filter(([name, own]) => judged.breaches.has(name) && judged.measured[name] !== own)
    .map(([name]) => breachOf(judged, name))
  return worse.length > 0 ? `; in the worst output, ${worse.join(', and ')}` : ''
}

function leftOut(outputs: OutputMeasure[], limits: TensorLimits, values: number): string[] {
  const nanPairs = sum(outputs.map((output) => output.nanPairs ?? 0))
  const empty = outputs.filter((output) => output.values === 0).length
  const hasRows = outputs.some((output) => output.values > (output.dims.at(-1) ?? 1) && output.dims.at(-1) !== 1)
  return [
    nanPairs > 0 && `${countOf(nanPairs, values, 'value')} NaN on both sides, and not compared`,
    empty > 0 && `${countOf(empty, outputs.length, 'output')} empty on both sides`,
    limits.atol === false &&
      hasRows &&
      'each output was judged whole, which can hide one wrong row. For vectors, toAgreeOnEmbeddings and the task embed judge every row',
  ].filter((note) => note !== false)
}

/** The limits that one output breaks, or an empty string. */
function breachesIn(output: OutputMeasure, { maxNmse = false, minCosine = false }: TensorLimits): string {
  const { mismatches, values, atol, rtol, nmse, cosine } = output
  const verb = atol === Infinity || atol + rtol === 0 ? 'differ' : 'exceed'
  const broke = `${verb}${mismatches === 1 ? 's' : ''}${verb === 'exceed' ? ` ${showTolerance(output)}` : atol === 0 ? ' (atol 0)' : ''}`
  return [
    mismatches > 0 && `${countOf(mismatches, values, 'value')} ${broke}`,
    maxNmse !== false && !atMost(nmse, maxNmse) && sayBreach({ name: 'maxNmse', value: nmse, limit: maxNmse }),
    minCosine !== false &&
      !atLeast(cosine, minCosine) &&
      sayBreach({ name: 'minCosine', value: cosine, limit: minCosine }, 'cosine'),
  ]
    .filter(Boolean)
    .join('; ')
}

function advice({ measured, breaches }: Judged<OutputMeasure, TensorLimits>): string {
  if (measured.atol === Infinity) {
    return 'No tolerance passes: an infinity must equal its reference, and NaN agrees only with NaN, under equalNaN.'
  }
  const rtol = breaches.get('rtol')
  const needed = [...breaches].filter(([name]) => name !== 'rtol')
  if (needed.some(([, nearest]) => nearest === undefined)) return NO_LIMIT_PASSES
  const said = needed.map(([name, nearest]) => {
    const other = name === 'atol' && rtol !== undefined ? ` (or rtol ${showNumber(rtol)})` : ''
    return `${name} ${name === 'minCosine' ? nearest : showNumber(nearest!)}${other}`
  })
  return `Smallest limit that passes: ${said.join(', with ')}`
}

function showTolerance({ atol, rtol }: OutputMeasure): string {
  return `atol ${showNumber(atol)} + rtol ${showNumber(rtol)} × |reference|`
}
