import fc from 'fast-check'
import { expect, test } from 'vitest'
import { measureBlock } from '../../../../src/kinds/tensor/block.ts'
import { measureTensors } from '../../../../src/kinds/tensor/measure.ts'
import { toleranceFor } from '../../../../src/kinds/tensor/tolerance.ts'
import { seededRandom } from '../../../../src/base/random.ts'

const ODD_VALUES = [NaN, Infinity, -Infinity, 0, -0, 1e-45, -3e-45, 1e-38, 3.4e38, -3.4e38]

/** Pairs whose errors crowd around `reach` times the limit, a few float32 steps either way. */
const pairs = fc
  .record({
    seed: fc.nat(),
    length: fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 8184, max: 8200 }), fc.constant(50_001)),
    scale: fc.constantFrom(1e-43, 1e-38, 1e-6, 1, 1e4, 1e38),
    atol: fc.constantFrom(0, 1e-45, 1e-5, 0.02, 1e300, Infinity),
    rtol: fc.constantFrom(0, 1e-45, 1.3e-6, 1e-3, 0.5, 1e40),
    reach: fc.constantFrom(0, 0.5, 0.999999, 1, 1.001, 2),
    share: fc.constantFrom(0.001, 0.1, 1),
    equalNaN: fc.boolean(),
    plants: fc.array(
      fc.record({
        at: fc.oneof(fc.nat(), fc.constant(-1)),
        value: fc.constantFrom(...ODD_VALUES),
        sides: fc.subarray([0, 1], { minLength: 1 }),
      }),
      { maxLength: 2 },
    ),
  })
  .map(({ seed, length, scale, atol, rtol, reach, share, equalNaN, plants }) => {
    const random = seededRandom(seed)
    const reference = Float32Array.from({ length }, () => (random.next() - 0.5) * scale)
    const candidate = reference.map((value) => {
      if (random.next() > share && length > 40) return value
      const moved = value + random.pick([-1, 1]) * reach * Math.min(atol + rtol * Math.abs(value), scale)
      return moved * (1 + (random.below(5) - 2) * 2 ** -23)
    })
    for (const { at, value, sides } of plants) {
      for (const side of sides) [candidate, reference][side]![(at + length) % length] = value
    }
    const tensor = (data) => ({ data, dims: [length], type: 'float32' })
    const tolerance = toleranceFor(['float32'], { atol, rtol, equalNaN })
    return { candidate: tensor(candidate), reference: tensor(reference), tolerance }
  })

test('the kernel finds what the plain version finds: at the limit, on NaN, infinities and odd lengths', () => {
  const outcomes = { passing: 0, failing: 0 }
  fc.assert(
    fc.property(pairs, (pair) => {
      const { maxError, nmse, cosine, ...fast } = measureTensors(pair)
      const {
        maxError: plainError,
        nmse: plainNmse,
        cosine: plainCosine,
        ...plain
      } = measureTensors(pair, (start, count) => measureBlock(pair, start, count))
      expect(fast).toEqual(plain)
      expect(Math.abs(maxError - plainError)).toBeLessThanOrEqual(plainError * 2 ** -24)
      // The kernel adds in another order.
      if (nmse !== plainNmse) expect(nmse / plainNmse).toBeCloseTo(1, 11)
      expect(cosine).toBeCloseTo(plainCosine, 11)
      outcomes[plain.mismatches === 0 ? 'passing' : 'failing']++
    }),
    { numRuns: 1000, seed: 1 },
  )
  expect(Math.min(outcomes.passing, outcomes.failing)).toBeGreaterThan(250)
})

test('the worst values are the worst of the whole tensor', () => {
  fc.assert(
    fc.property(pairs, (pair) => {
      const { length } = pair.reference.data
      const all: { index: number; error: number; atolNeeded: number }[] = []
      const everything: any = { floor: -Infinity, add: (found) => all.push(found) }
      for (let start = 0; start < length; start += 1000)
        measureBlock(pair, start, Math.min(1000, length - start), everything)
      const worst = Float64Array.from(all, ({ atolNeeded }) => atolNeeded)
        .sort()
        .reverse()
        .slice(0, 5)
      expect(measureTensors(pair).worst.map(({ atolNeeded }) => atolNeeded)).toEqual([...worst])
    }),
    { numRuns: 100, seed: 2 },
  )
})
