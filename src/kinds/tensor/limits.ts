import type { FullVerdict } from '../../base/verdict.ts'

/** Giving one limit never lifts another; only `false` does. Every limit is inclusive. */
export interface TensorLimits {
  /** Each value must be within `atol + rtol × |reference|`. Default: PyTorch's for the type. `false` lifts this check. */
  atol?: number | false
  /** Default: PyTorch's for the type. */
  rtol?: number | false
  /** The largest sum of squared errors, as a share of the reference's sum of squares, for each output. */
  maxNmse?: number | false
  /** The smallest cosine similarity of each output, taken whole. For a batch of vectors, use `toAgreeOnEmbeddings`. */
  minCosine?: number | false
  /** Lets NaN agree with NaN at the same place. Default false. */
  equalNaN?: boolean
}

export interface TensorMeasuring extends TensorLimits {
  /** This is one case of many, as an image in which a detector finds nothing. */
  mayBeEmpty?: boolean
}

export interface TensorVerdict extends FullVerdict<'atol' | 'rtol' | 'maxNmse' | 'minCosine'> {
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
