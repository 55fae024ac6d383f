import * as KINDS from './kinds/index.ts'
import { compareSpeed, type SpeedOptions } from './base/speed.ts'
import type { Verdict } from './base/verdict.ts'
import type { CodecSource } from './codecs/codec.ts'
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

const COMPARISONS: Record<string, (candidate: never, ...args: never[]) => Verdict | Promise<Verdict>> = {
  ...Object.fromEntries(Object.values(KINDS).flatMap(({ comparisons }) => Object.entries(comparisons))),
  // These two need Node, so they load when they are called.
  toRoundTripLosslessly: async (codec: CodecSource, bytes: RoundTripInput, options?: RoundTripOptions) =>
    (await import('./codecs/round-trip/compare.ts')).compareRoundTrip(codec, bytes, options),
  toMatchImage: async (candidate: ImageSource, reference: ImageSource, limits?: ImageLimits) =>
    (await import('./formats/image/compare-images.ts')).compareImages(candidate, reference, limits),
  toBeNoSlowerThan: compareSpeed,
}

/** The little of Chai that the plugin uses, so that its types need no other package. */
interface ChaiLike {
  Assertion: { addMethod(name: string, method: (this: object, ...args: unknown[]) => unknown): void }
  AssertionError: new (message: string) => Error
}

/**
 * The matchers as a Chai plugin.
 *
 * @example
 * chai.use(modelGates)
 * expect(candidate).to.agreeOnChoice(reference).and.be.withinProbability(reference)
 */
export default function modelGates(chai: ChaiLike, utils: { flag(assertion: object, name: string): unknown }): void {
  for (const [matcher, compare] of Object.entries(COMPARISONS)) {
    const name = matcher.replace(/^to(?:Be)?(.)/, (_, letter: string) => letter.toLowerCase())
    chai.Assertion.addMethod(name, function (...args) {
      const negated = Boolean(utils.flag(this, 'negate'))
      const note = utils.flag(this, 'message')
      // Not `this.assert`: it expands `#{this}` wherever a case's name holds that.
      const conclude = ({ pass, compared, message }: Verdict): void => {
        if (compared && pass !== negated) return
        const text = negated && compared ? `not.${name}: expected a failure, but ${message}` : `${name}: ${message}`
        throw new chai.AssertionError(typeof note === 'string' ? `${note}: ${text}` : text)
      }
      const verdict = compare(utils.flag(this, 'object') as never, ...(args as never[]))
      return 'then' in verdict ? verdict.then(conclude) : conclude(verdict)
    })
  }
}
