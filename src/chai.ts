import { compareSpeed, type SpeedOptions } from './base/speed.ts'
import type { Verdict } from './base/verdict.ts'
import type { CodecSource } from './codecs/codec.ts'
import type { RoundTripInput, RoundTripOptions } from './codecs/round-trip/compare.ts'
import type { ImageSource } from './formats/image/read-pixels.ts'
import { type ChoiceOptions, compareChoice } from './kinds/distribution/choice.ts'
import { compareProbability, type ProbabilityOptions } from './kinds/distribution/probability.ts'
import type { Distributions } from './kinds/distribution/shapes.ts'
import { compareGenerationOutputs, type GenerationLimits } from './kinds/generation/compare-generation-outputs.ts'
import type { Generations } from './kinds/generation/generation.ts'
import type { ImageLimits } from './kinds/image/limits.ts'
import { compareTensors, type TensorLimits } from './kinds/tensor/compare-tensors.ts'
import type { TensorOutputs } from './kinds/tensor/operand.ts'

declare global {
  namespace Chai {
    interface Assertion {
      agreeOnChoice(reference: Distributions, options?: ChoiceOptions): Assertion
      withinProbability(reference: Distributions, maxErrorOrOptions?: number | ProbabilityOptions): Assertion
      closeToTensor(reference: TensorOutputs, limits?: TensorLimits): Assertion
      agreeOnGeneration(reference: Generations, limits?: GenerationLimits): Assertion
      roundTripLosslessly(bytes: RoundTripInput, options?: RoundTripOptions): Promise<void>
      matchImage(reference: ImageSource, limits?: ImageLimits): Promise<void>
      noSlowerThan(reference: () => unknown, options?: SpeedOptions): Promise<void>
    }
  }
}

const CHECKS: Record<string, (candidate: never, ...args: never[]) => Verdict | Promise<Verdict>> = {
  agreeOnChoice: compareChoice,
  withinProbability: compareProbability,
  closeToTensor: compareTensors,
  agreeOnGeneration: compareGenerationOutputs,
  roundTripLosslessly: async (codec: CodecSource, bytes: RoundTripInput, options?: RoundTripOptions) =>
    (await import('./codecs/round-trip/compare.ts')).compareRoundTrip(codec, bytes, options),
  matchImage: async (candidate: ImageSource, reference: ImageSource, limits?: ImageLimits) =>
    (await import('./formats/image/compare-images.ts')).compareImages(candidate, reference, limits),
  noSlowerThan: compareSpeed,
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
  for (const [name, compare] of Object.entries(CHECKS)) {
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
