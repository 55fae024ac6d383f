import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is, rule, type Rules } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { atLeast, atMost, broken, type BrokenVerdict, type Verdict } from '../../base/verdict.ts'
import { type AlignedOutput, alignOutputs, whose } from './align.ts'
import { sumProducts } from './block.ts'
import { measurePair } from './measure.ts'
import { describeOutputs, type MeasuredOutput } from './message.ts'
import { coordinates, showDims, type TensorOutputs } from './operand.ts'
import { toleranceFor } from './tolerance.ts'

/** Giving one limit never lifts another; only `false` does. Every limit is inclusive. */
export interface TensorLimits {
  /** Each value must be within `atol + rtol × |reference|`. Default: PyTorch's for the type. `false` lifts this check. */
  atol?: number | false
  /** Default: PyTorch's for the type. */
  rtol?: number | false
  /** The largest sum of squared errors, as a share of the reference's sum of squares, for each output. */
  maxNmse?: number | false
  /** The smallest cosine similarity of each output, taken whole. */
  minCosine?: number | false
  /** Lets NaN agree with NaN at the same place. Default false. */
  equalNaN?: boolean
}

export interface TensorVerdict extends Verdict {
  compared: true
  /** How many values were compared, and how many of them are outside the tolerance. */
  values: number
  mismatches: number
  /** The largest absolute difference among finite values. */
  maxError: number
  /** The worst output's, when that limit is given. */
  nmse?: number
  cosine?: number
  /** The named outputs that break a limit, in order. */
  diverged: string[]
}

const limit = is.either(is.nonNegative, is.oneOf(false))
const cosine = rule('a number above -1 and at most 1', (value) => typeof value === 'number' && value > -1 && value <= 1)

export const TENSOR_RULES: Rules<TensorLimits> = {
  atol: limit,
  rtol: limit,
  maxNmse: limit,
  minCosine: is.either(cosine, is.oneOf(false)),
  equalNaN: is.boolean,
}

/** The comparison behind `toBeCloseToTensor`. */
export function compareTensors(
  candidate: TensorOutputs,
  reference: TensorOutputs,
  limits: TensorLimits = {},
): TensorVerdict | BrokenVerdict {
  checkTensorLimits('toBeCloseToTensor', limits)
  const aligned = alignOutputs(candidate, reference)
  if ('flaw' in aligned) return broken(aligned.flaw)
  const outputs = aligned.map((output) => measureOutput(output, limits))

  const place = ({ reference: { dims } }: MeasuredOutput, index: number): string => showDims(coordinates(index, dims))
  const badReference = outputs.find(({ referenceNaN }) => referenceNaN !== undefined)
  if (badReference) {
    const where = `${whose('reference', badReference.name)} has NaN at ${place(badReference, badReference.referenceNaN!)}`
    throw new GateInputError(`${where}. If NaN belongs there, set equalNaN: true`)
  }

  const message = describeOutputs(outputs, limits)
  const badCandidate = outputs.find(({ candidateNaN }) => candidateNaN !== undefined)
  if (badCandidate) {
    const where = `${whose('candidate', badCandidate.name)} has NaN at ${place(badCandidate, badCandidate.candidateNaN!)}`
    return { pass: false, compared: false, message: message.replace(/$/m, `; ${where}`) }
  }

  const largest = (figure: (output: MeasuredOutput) => number): number =>
    outputs.reduce((most, output) => Math.max(most, figure(output)), -Infinity)
  return {
    pass: outputs.every(({ pass }) => pass),
    compared: true,
    message,
    values: sum(outputs.map((output) => output.reference.data.length)),
    mismatches: sum(outputs.map(({ mismatches }) => mismatches)),
    maxError: largest(({ maxError }) => maxError),
    ...(outputs[0]!.whole && {
      nmse: largest(({ whole }) => whole!.nmse),
      cosine: -largest(({ whole }) => -whole!.cosine),
    }),
    diverged: outputs.flatMap(({ name, pass }) => (pass || name === undefined ? [] : [name])),
  }
}

export function checkTensorLimits(where: string, limits: TensorLimits): void {
  checkOptions(where, limits, TENSOR_RULES)
  const { atol, rtol, maxNmse = false, minCosine = false } = limits
  if (atol !== false && rtol !== false) return
  if (typeof atol === 'number' || typeof rtol === 'number') {
    throw new GateInputError(`${where}: false lifts both atol and rtol. To use only one of them, set the other to 0`)
  }
  if (maxNmse === false && minCosine === false) {
    throw new GateInputError(`${where}: every limit is lifted, so nothing would be checked. Give maxNmse or minCosine`)
  }
}

function measureOutput(output: AlignedOutput, limits: TensorLimits): MeasuredOutput {
  const { atol, rtol, equalNaN, maxNmse = false, minCosine = false } = limits
  const types = [output.candidate.type, output.reference.type]
  // With the tolerance lifted, NaN and unequal infinities are still found.
  const lifted = atol === false || rtol === false
  const tolerance = toleranceFor(types, lifted ? { atol: Infinity, rtol: 0, equalNaN } : { atol, rtol, equalNaN })
  const pair = { ...output, tolerance }
  const figures = measurePair(pair)
  const whole = maxNmse !== false || minCosine !== false ? sumProducts(pair) : undefined
  const nmsePass = maxNmse === false || atMost(whole!.nmse, maxNmse)
  const cosinePass = minCosine === false || atLeast(whole!.cosine, minCosine)
  return { ...pair, ...figures, whole, nmsePass, cosinePass, pass: figures.mismatches === 0 && nmsePass && cosinePass }
}
