import type * as KINDS from './kinds/index.ts'
import type { SpeedOptions } from './base/speed.ts'
import { addComparisons, type ChaiLike } from './chai-methods.ts'
import type { RoundTripInput, RoundTripOptions } from './codecs/round-trip/compare.ts'
import type { ImageSource } from './formats/image/read-pixels.ts'
import type { ImageLimits } from './kinds/image/limits.ts'

type Kinds = typeof KINDS
type Intersection<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never
type Comparisons = Intersection<Kinds[keyof Kinds]['comparisons']>

/** `toAgreeOnChoice` is `agreeOnChoice`, and `toBeCloseToTensor` is `closeToTensor`. */
type MethodName<Matcher> = Matcher extends `toBe${infer Rest}`
  ? Uncapitalize<Rest>
  : Matcher extends `to${infer Rest}`
    ? Uncapitalize<Rest>
    : never

type KindMethods<Chained> = {
  [Matcher in keyof Comparisons as MethodName<Matcher>]: Comparisons[Matcher] extends (
    candidate: never,
    ...args: infer Args
  ) => unknown
    ? (...args: Args) => Chained
    : never
}

declare global {
  namespace Chai {
    interface Assertion extends KindMethods<Assertion> {
      roundTripLosslessly(bytes: RoundTripInput, options?: RoundTripOptions): Promise<void>
      matchImage(reference: ImageSource, limits?: ImageLimits): Promise<void>
      noSlowerThan(reference: () => unknown, options?: SpeedOptions): Promise<void>
    }
  }
}

/**
 * The matchers as a Chai plugin.
 *
 * @example
 * chai.use(modelGates)
 * expect(candidate).to.agreeOnChoice(reference).and.be.withinProbability(reference)
 */
export default function modelGates(chai: ChaiLike, utils: { flag(assertion: object, name: string): unknown }): void {
  // It loads when it is called, since it needs Node.
  addComparisons(chai, utils, async (...args) =>
    (await import('./formats/image/compare-images.ts')).compareImages(...args),
  )
}
