import { sum } from '../../base/statistics.ts'
import { formatCount, plural, printable, roundDown, roundUp, table } from '../../base/text.ts'
import type { Pair } from './block.ts'
import type { PairFigures } from './measure.ts'
import { coordinates, showDims, type TypedTensor } from './operand.ts'
import type { Tolerance } from './tolerance.ts'
import { shortestFloat32, valueAt } from './values.ts'

export interface MeasuredOutput extends Pair, PairFigures {
  name?: string | undefined
  whole: { nmse: number; cosine: number } | undefined
  nmsePass: boolean
  cosinePass: boolean
  pass: boolean
}

interface WholeLimits {
  maxNmse?: number | false
  minCosine?: number | false
}

const OTHERS_SHOWN = 5

export function describeOutputs(outputs: MeasuredOutput[], limits: WholeLimits): string {
  const [first, ...others] = outputs.filter(({ pass }) => !pass)
  if (!first) return describePass(outputs)

  const count = `${formatCount(others.length + 1)} of ${plural(outputs.length, 'output')}`
  const lead = first.name === undefined ? '' : `"${printable(first.name)}" is the first to diverge (${count}): `
  const worst = first.worst.map(({ index, error }) => [
    showDims(coordinates(index, first.reference.dims)),
    showValue(first.reference, index),
    showValue(first.candidate, index),
    show(roundUp(error, 3)),
    Number.isFinite(error) ? show(roundDown(allowedAt(first, index), 3)) : '',
  ])
  const later = others
    .slice(0, OTHERS_SHOWN)
    .map((output) => `  "${printable(output.name!)}": ${faults(output, limits)}`)
  if (others.length > OTHERS_SHOWN) later.push(`  and ${formatCount(others.length - OTHERS_SHOWN)} more`)

  const paragraphs = [
    [lead + faults(first, limits)],
    worst.length > 0 ? table(['at', 'reference', 'candidate', 'error', 'allowed'], worst) : [],
    later,
    [`  ${advice(outputs)}`],
  ]
  return paragraphs.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n')
}

function describePass(outputs: MeasuredOutput[]): string {
  const values = plural(sum(outputs.map(({ reference }) => reference.data.length)), 'value')
  const scope = outputs[0]!.name === undefined ? values : `${values} in ${plural(outputs.length, 'output')}`
  const tolerances = new Set(outputs.map(({ tolerance }) => showTolerance(tolerance)))
  const within = outputs[0]!.tolerance.atol === Infinity ? 'the limits' : [...tolerances].join(' or ')
  const figures = [`largest error ${show(roundUp(largest(outputs, ({ maxError }) => maxError)))}`]
  if (outputs[0]!.whole) figures.push(`NMSE ${worstNmse(outputs)}`, `cosine ${worstCosine(outputs)}`)
  return `${scope} within ${within} (${figures.join(', ')})`
}

function faults(output: MeasuredOutput, { maxNmse, minCosine }: WholeLimits): string {
  const { mismatches, tolerance, reference } = output
  const share = `${formatCount(mismatches)} of ${plural(reference.data.length, 'value')}`
  const verb = tolerance.atol === Infinity || tolerance.atol + tolerance.rtol === 0 ? 'differ' : 'exceed'
  const broke = `${verb}${mismatches === 1 ? 's' : ''}${verb === 'exceed' ? ` ${showTolerance(tolerance)}` : ''}`
  return [
    mismatches > 0 && `${share} ${broke}`,
    !output.nmsePass && `NMSE ${worstNmse([output])} exceeds ${show(maxNmse as number)}`,
    !output.cosinePass && `cosine ${worstCosine([output])} is below ${minCosine}`,
  ]
    .filter(Boolean)
    .join('; ')
}

function advice(outputs: MeasuredOutput[]): string {
  if (outputs.some(({ atolNeeded }) => atolNeeded === Infinity)) {
    return 'No tolerance passes: an infinity must equal its reference, and NaN agrees only with NaN, under equalNaN.'
  }
  const needs: string[] = []
  if (outputs.some(({ mismatches }) => mismatches > 0)) {
    // One limit serves every output, so it must also cover what the passing ones were allowed.
    const needed = (name: 'atol' | 'rtol'): number =>
      roundUp(largest(outputs, (output) => output[`${name}Needed`] || Math.min(output.tolerance[name], bound(output))))
    const rtol = needed('rtol')
    needs.push(`atol ${show(needed('atol'))}${rtol < Infinity ? ` (or rtol ${show(rtol)})` : ''}`)
  }
  if (outputs.some(({ nmsePass }) => !nmsePass)) needs.push(`maxNmse ${worstNmse(outputs)}`)
  if (outputs.some(({ cosinePass }) => !cosinePass)) needs.push(`minCosine ${worstCosine(outputs)}`)
  return `Smallest limit that passes: ${needs.join(', with ')}`
}

const bound = ({ maxError }: MeasuredOutput): number => (maxError === 0 ? 0 : Infinity)

function allowedAt({ tolerance, reference }: MeasuredOutput, index: number): number {
  return tolerance.atol + tolerance.rtol * Math.abs(Number(valueAt(reference, index)))
}

function largest(outputs: MeasuredOutput[], figure: (output: MeasuredOutput) => number): number {
  return outputs.reduce((most, output) => Math.max(most, figure(output)), -Infinity)
}

function worstNmse(outputs: MeasuredOutput[]): string {
  return show(roundUp(largest(outputs, ({ whole }) => whole!.nmse)))
}

// What matters in a cosine is its distance from 1, so that keeps two digits.
function worstCosine(outputs: MeasuredOutput[]): number {
  const cosine = -largest(outputs, ({ whole }) => -whole!.cosine)
  return roundDown(cosine, Math.min(15, Math.max(2, 1 - Math.floor(Math.log10(1 - cosine)))))
}

function showTolerance({ atol, rtol }: Tolerance): string {
  return `atol ${show(atol)} + rtol ${show(rtol)} × |reference|`
}

function show(value: number): string {
  return value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential() : String(value)
}

function showValue(tensor: TypedTensor, index: number): string {
  const value = valueAt(tensor, index)
  return String(typeof value === 'number' && /float(16|32)/.test(tensor.type) ? shortestFloat32(value) : value)
}
