import type { Stepped } from '../gguf/dequantize.ts'

/** Quantizers that search for a scale, or round it to a power of two, stay under this many times the plain one. */
const MOST_STEP = 2.5
const FEWEST_STEPS_IN_A_SAMPLE = 8

/** How an honest quantizer chooses a weight's steps: from the largest of the values that share a scale. */
export type StepRule = {
  /** The fewest steps between zero and that value. */
  span: number
  /** A step of this size is never too large. */
  least: number
  /** Its steps grow with its values, so only the step at zero shows the scale. */
  isFloat?: boolean
} & ({ block: number } | { scales: number })

/** Finds scales that are too large for the other side's values. Their steps would excuse any error. */
export class StepCheck {
  /** How many scales were seen with all their values, and how many of them are too large. */
  scales = 0
  tooLarge = 0
  /** The furthest of those, in honest steps. */
  factor = 0

  readonly #rule: StepRule
  /** It sees only some of each scale's values, and takes them all together. */
  readonly #isSample: boolean
  /** For each scale: the other side's largest value, the largest step and the largest error. */
  readonly #most: Float32Array

  /** A block lies within one piece. Other scales can be judged only when the tensor is read whole. */
  constructor(rule: StepRule, isWhole: boolean) {
    this.#rule = rule
    this.#isSample = 'scales' in rule && !isWhole
    this.#most = new Float32Array('scales' in rule && isWhole ? 3 * rule.scales : 3)
  }

  add(own: Stepped, other: Stepped): void {
    const [rule, most] = [this.#rule, this.#most]
    const block = 'block' in rule ? rule.block : 0
    const places = this.#isSample ? undefined : own.scalePlaces
    for (let at = 0; at < own.values.length; at++) {
      const slot = places ? 3 * places[at]! : 0
      const peak = Math.abs(other.values[at]!) + other.steps[at]! / 2
      const step = rule.isFloat && own.values[at] !== 0 ? 0 : own.steps[at]!
      const gap = Math.abs(own.values[at]! - other.values[at]!)
      if (peak > most[slot]!) most[slot] = peak
      if (step > most[slot + 1]!) most[slot + 1] = step
      if (gap > most[slot + 2]!) most[slot + 2] = gap
      if (block > 0 && (at + 1) % block === 0) this.#judge(0)
    }
  }

  /** Call it after the last piece. Of a sample, what it finds is only a reason to read the rest. */
  finish(): void {
    if ('scales' in this.#rule) for (let slot = 0; slot < this.#most.length; slot += 3) this.#judge(slot)
  }

  /** Outliers are common, so a sample is doubted only where it spans few steps. */
  get isInDoubt(): boolean {
    return this.#isSample && this.factor > this.#rule.span / FEWEST_STEPS_IN_A_SAMPLE
  }

  get isOff(): boolean {
    return this.tooLarge > 0 && !this.#isSample
  }

  #judge(slot: number): void {
    const most = this.#most
    const honest = Math.max(most[slot]! / this.#rule.span, this.#rule.least)
    const factor = most[slot + 1]! / honest
    this.scales++
    // A scale that has lost nothing, such as that of a row of zeros, may have any size.
    if (factor > MOST_STEP && most[slot + 2]! > honest / 2) {
      this.tooLarge++
      this.factor = Math.max(this.factor, factor)
    }
    most[slot] = most[slot + 1] = most[slot + 2] = 0
  }
}

/** For codes of this type, with a tensor of scales. A bias in int32 takes its scale from other tensors. */
export function stepRuleOf(type: string, scales: number): StepRule | undefined {
  const least = 2 ** -17
  if (/^(F8_|float8)/.test(type)) return { span: 1024, least, scales, isFloat: true }
  const bits = Number(/^(?:u?int|[IU])(2|4|8|16)$/.exec(type)?.[1])
  // With `reduce_range`, one bit goes unused.
  return bits ? { span: 2 ** (bits - (bits >= 8 ? 2 : 1)) - 1, least, scales } : undefined
}
