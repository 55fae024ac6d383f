import { compareSpeed } from './base/speed.ts'
import type { Verdict } from './base/verdict.ts'
import type { CodecSource } from './codecs/codec.ts'
import type { RoundTripInput, RoundTripOptions } from './codecs/round-trip/compare.ts'
import type { compareImages } from './formats/image/compare-images.ts'
import * as KINDS from './kinds/index.ts'

const COMPARISONS: Record<string, (candidate: never, ...args: never[]) => Verdict | Promise<Verdict>> = {
  ...Object.fromEntries(Object.values(KINDS).flatMap(({ comparisons }) => Object.entries(comparisons))),
  toRoundTripLosslessly: async (codec: CodecSource, bytes: RoundTripInput, options?: RoundTripOptions) =>
    (await import('./codecs/round-trip/compare.ts')).compareRoundTrip(codec, bytes, options),
  toBeNoSlowerThan: compareSpeed,
}

/** The little of Chai that the plugin uses, so that its types need no other package. */
export interface ChaiLike {
  Assertion: { addMethod(name: string, method: (this: object, ...args: unknown[]) => unknown): void }
  AssertionError: new (message: string) => Error
}

/** Only the comparison of images differs between Node and a page. */
export function addComparisons(
  chai: ChaiLike,
  utils: { flag(assertion: object, name: string): unknown },
  toMatchImage: typeof compareImages,
): void {
  const comparisons: typeof COMPARISONS = { ...COMPARISONS, toMatchImage }
  for (const [matcher, compare] of Object.entries(comparisons)) {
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
