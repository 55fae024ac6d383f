import type { Stepped } from '../gguf/dequantize.ts'

// Rounding to a step leaves an error of step / √12 on average, and of √3 times that at most. Quantizers that search for
// their scales also clip, and more so under an importance matrix.
const MOST_NOISE = 3
/** One clipped outlier can put a piece this far off. Where most of the piece is lost, the lower figure holds. */
const MOST_NOISE_IN_A_PIECE = { clipped: 16, lost: 6 }
/** With fewer values than this, rounding can move them all one way. */
const VARIED = 64
/** Scales in float16 cannot hold a tensor that is smaller than this. */
const LEAST_KEPT = 1e-4

/** How far two tensors are apart, and how far the steps of their types would put them. Sums are over the values read. */
export class WeightDistance {
  count = 0
  /** Values that are NaN or infinite on one side alone. */
  notFinite = 0
  pieces = 0
  piecesOff = 0
  /** Values that are further apart than their steps, and the pair that is furthest. */
  valuesOff = 0
  example: [reference: number, candidate: number] | undefined

  #furthest = 0
  /** Of the values that are within their steps. */
  readonly #near = { error: 0, reference: 0 }
  /** Of the finite values whose partners are not finite. */
  readonly #unpaired = { reference: 0, candidate: 0 }
  #reference = 0
  #candidate = 0
  #product = 0
  #error = 0
  #noise = 0
  #total = 0
  #gainError = 0
  readonly #distinct = new Set<number>()

  add(reference: Stepped, candidate: Stepped): void {
    let [error, noise, ours, theirs, product, total, gainError] = [0, 0, 0, 0, 0, 0, 0]
    for (let at = 0; at < reference.values.length; at++) {
      const a = reference.values[at]!
      const b = candidate.values[at]!
      if (isSameMask(a, b)) continue
      const gap = b - a
      if (!Number.isFinite(gap)) {
        if (Object.is(a, b)) continue
        this.notFinite++
        if (Number.isFinite(a)) this.#unpaired.reference += a * a
        if (Number.isFinite(b)) this.#unpaired.candidate += b * b
        this.example ??= [a, b]
        continue
      }
      const variance = (reference.steps[at]! ** 2 + candidate.steps[at]! ** 2) / 12
      if (gap * gap > MOST_NOISE ** 2 * variance) {
        this.valuesOff++
        if (gap * gap > this.#furthest) [this.#furthest, this.example] = [gap * gap, [a, b]]
      } else {
        this.#near.error += gap * gap
        this.#near.reference += a * a
      }
      error += gap * gap
      noise += variance
      ours += a * a
      theirs += b * b
      product += a * b
      total += a
      gainError += a * a * variance
    }
    for (let at = 0; at < reference.values.length && this.#distinct.size < VARIED; at++)
      this.#distinct.add(reference.values[at]!)
    this.count += reference.values.length
    this.pieces++
    if (error > MOST_NOISE_IN_A_PIECE[error > ours / 2 ? 'lost' : 'clipped'] ** 2 * noise) this.piecesOff++
    this.#error += error
    this.#noise += noise
    this.#reference += ours
    this.#candidate += theirs
    this.#product += product
    this.#total += total
    this.#gainError += gainError
  }

  /** Root mean squares, with 0 for a value that is not finite. */
  get sizes(): [reference: number, candidate: number] {
    const { reference, candidate } = this.#unpaired
    return [
      Math.sqrt((this.#reference + reference) / this.count),
      Math.sqrt((this.#candidate + candidate) / this.count),
    ]
  }

  /** As a share of the reference's size, like `noise`. */
  get error(): number {
    return Math.sqrt(this.#error / this.#reference)
  }

  get noise(): number {
    return Math.sqrt(this.#noise / this.#reference)
  }

  /** The factor that takes the reference nearest to the candidate. */
  get gain(): number {
    return this.#product / this.#reference
  }

  /** The share of the candidate's energy that no factor explains. */
  get unexplained(): number {
    return Math.max(0, 1 - this.#product ** 2 / (this.#reference * this.#candidate))
  }

  /** A factor alone takes the reference to the candidate, within their steps. */
  get isMultiple(): boolean {
    const rest = this.unexplained * this.#candidate
    const noise = this.#noise * Math.max(1, this.gain ** 2)
    return this.unexplained < 0.6 && rest <= Math.max(MOST_NOISE ** 2 * noise, 1e-12 * this.#candidate)
  }

  /** However coarse the steps, a rounded value keeps its side of zero. */
  get isUnrelated(): boolean {
    return this.count >= 256 && this.#product < 0.25 * Math.min(this.#reference, this.#candidate)
  }

  /** Most values are as they were, however far off the rest are. */
  get isMostlyKept(): boolean {
    return this.valuesOff < this.count / 2 && this.#near.error <= this.#near.reference / 4
  }

  /** A quantizer gives a tensor of zeros any scale, so its steps say nothing. */
  get isOneZero(): boolean {
    const [less, more] = this.sizes.sort((a, b) => a - b)
    return less === 0 && more > LEAST_KEPT
  }

  get isOff(): boolean {
    const overall = this.#error > MOST_NOISE ** 2 * this.#noise
    return this.notFinite > 0 || this.piecesOff > 0 || overall || this.isUnrelated || this.#isScaled()
  }

  /** Noise averages out, so a small factor shows through it. Rounding itself shrinks a tensor by its unexplained share. */
  #isScaled(): boolean {
    const spread = this.#reference - this.#total ** 2 / this.count
    if (this.#distinct.size < VARIED || spread < Math.min(this.#noise, this.#reference / 2)) return false
    const standardError = Math.sqrt(this.#gainError) / this.#reference
    return Math.abs(this.gain - 1) > 0.01 + 1.5 * this.unexplained + 6 * standardError
  }
}

/** Converters to float16 cut a mask's "minus infinity" to 1e4 or to the largest value that fits. */
function isSameMask(a: number, b: number): boolean {
  if (!(a * b >= 1e12)) return false
  const [less, more] = [Math.min(Math.abs(a), Math.abs(b)), Math.max(Math.abs(a), Math.abs(b))]
  return more >= 1e8 && (less === 1e4 || less === 65_504 || less >= 1e38)
}
