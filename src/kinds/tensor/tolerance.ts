import type { TypedTensor } from './operand.ts'

/** What one pair of tensors is held to. */
export interface Tolerance {
  atol: number
  rtol: number
  equalNaN: boolean
  /** How far storing a decimal in these tensors' type can move it, as a share of its size. */
  rounding: number
}

// The defaults of torch.testing.assert_close. Any other type is an integer or a boolean, and exact.
const DEFAULTS: Record<string, { atol: number; rtol: number }> = {
  bfloat16: { atol: 1e-5, rtol: 1.6e-2 },
  float16: { atol: 1e-5, rtol: 1e-3 },
  float32: { atol: 1e-5, rtol: 1.3e-6 },
  float64: { atol: 1e-7, rtol: 1e-7 },
}

export function toleranceFor(
  types: readonly string[],
  given: { atol?: number | undefined; rtol?: number | undefined; equalNaN?: boolean | undefined },
): Tolerance {
  const loosest = Object.keys(DEFAULTS).find((type) => types.includes(type))
  const defaults = loosest ? DEFAULTS[loosest]! : { atol: 0, rtol: 0 }
  return {
    atol: given.atol ?? defaults.atol,
    rtol: given.rtol ?? defaults.rtol,
    equalNaN: given.equalNaN ?? false,
    rounding: loosest && loosest !== 'float64' ? 2 ** -24 : 2 ** -52,
  }
}

/** The defaults that replace a float's on whole numbers, so that one id or count cannot pass for another. */
export function integerDefaults(candidate: TypedTensor, reference: TypedTensor): { atol?: 0; rtol?: 0 } {
  const every = ({ data }: TypedTensor, test: (value: number) => boolean): boolean => (data as Float64Array).every(test)
  const isInteger = ({ type }: TypedTensor): boolean => !Object.hasOwn(DEFAULTS, type)
  if (reference.guessed) {
    const { rtol } = toleranceFor([candidate.type], {})
    return every(reference, (value) => rtol * Math.abs(value) < 0.5) ? {} : { rtol: 0 }
  }
  // JSON has no integer type, so its whole numbers are read as float64.
  const isWhole = (side: TypedTensor): boolean =>
    isInteger(side) ||
    (side.type === 'float64' && every(side, isInteger(candidate) ? Number.isInteger : Number.isSafeInteger))
  return isInteger(reference) || (isWhole(reference) && isWhole(candidate)) ? { atol: 0, rtol: 0 } : {}
}

/** For finite values. The limit is inclusive: what rounding the two values can add is forgiven, up to a thousandth of it. */
export function isOutside(candidate: number, reference: number, error: number, tolerance: Tolerance): boolean {
  const size = Math.abs(reference)
  const allowed = tolerance.atol + tolerance.rtol * size
  return error > allowed + Math.min(tolerance.rounding * (size + Math.abs(candidate)), allowed * 1e-3)
}

/** A lifted tolerance has an infinite `atol`. What `rtol` would need is then found with none. */
export const finiteAtol = ({ atol }: Tolerance): number => (atol < Infinity ? atol : 0)
