import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compare } from '../../../../src/kinds/compare.ts'
import { kind } from '../../../../src/kinds/distribution/index.ts'
import { chooseRoughly, measureLogitsFast } from '../../../../src/kinds/distribution/fast-logits.ts'
import { measureLogits, measureLogitsPlainly } from '../../../../src/kinds/distribution/measure-row.ts'
import { compareChoice, compareProbability } from '../../../../src/core.ts'
import { seededRandom } from '../../../../src/base/random.ts'

const ODD_VALUES = [NaN, Infinity, -Infinity, -3.4e38, -1e9, -65504, -745, -90, -80, 0, -0, 1e-45, 3999, 4001, 3e38]

function noisyRows({ seed = 0, length = 1000, spread = 10, offset = 0, noise = 0.1, shift = 0 }) {
  const random = seededRandom(seed)
  const reference = Float32Array.from({ length }, () => offset + (random.next() - random.next()) * spread)
  return { reference, candidate: reference.map((value) => value + shift + (random.next() - 0.5) * noise) }
}

const cleanRows = fc
  .record({
    seed: fc.nat(),
    length: fc.integer({ min: 256, max: 3001 }),
    spread: fc.constantFrom(0, 1e-3, 1, 10, 100, 1000),
    offset: fc.constantFrom(0, -30, 25, 2900, -2900),
    noise: fc.constantFrom(0, 1e-6, 1e-3, 0.1, 5),
    shift: fc.constantFrom(0, 0, 1, -17.3),
  })
  .map(noisyRows)

const plant = fc.record({
  at: fc.oneof(fc.nat(), fc.constantFrom(0, -1)),
  value: fc.constantFrom(...ODD_VALUES),
  sides: fc.subarray(['reference', 'candidate'] as const, { minLength: 1 }),
})

const anyRows = fc.tuple(cleanRows, fc.array(plant, { maxLength: 3 })).map(([rows, plants]) => {
  const { length } = rows.reference
  for (const { at, value, sides } of plants) for (const side of sides) rows[side][(at + length) % length] = value
  return rows
})

const asTensor = (data) => ({ data, dims: [1, data.length] })
const softmax = { activation: 'softmax' } as const

test('the kernel gives the plain figures, on NaN, infinities, masks and odd lengths too', () => {
  let throughKernel = 0
  fc.assert(
    fc.property(anyRows, ({ reference, candidate }) => {
      const plain = measureLogitsPlainly(reference, candidate)
      const fast = measureLogits(reference, candidate)
      if (measureLogitsFast(reference, candidate)) throughKernel++
      const rough = chooseRoughly(reference, candidate)
      if (rough) expect(plain!.referenceChoice === plain!.candidateChoice).toBe(rough === 'same')
      if (rough && rough !== 'same') {
        for (const name of ['referenceTop', 'referenceOther', 'candidateTop', 'candidateOther'] as const) {
          expect(plain![name], name).toBeLessThan(rough[name] + 2e-13)
          expect(plain![name], name).toBeGreaterThan(rough[name] / rough.slack - 2e-13)
        }
      }
      expect(fast === undefined).toBe(plain === undefined)
      if (!plain || !fast) return

      expect([fast.referenceChoice, fast.candidateChoice]).toEqual([plain.referenceChoice, plain.candidateChoice])
      expect(fast.error === 0).toBe(plain.error === 0)
      for (const name of ['error', 'referenceTop', 'referenceOther', 'candidateTop', 'candidateOther'] as const) {
        expect(Math.abs(fast[name] - plain[name]), name).toBeLessThan(2e-13)
      }
      expect(Math.abs(fast.referenceAtError - fast.candidateAtError)).toBe(fast.error)
      if (plain.kl === Infinity) expect(fast.kl).toBe(Infinity)
      else expect(Math.abs(fast.kl - plain.kl)).toBeLessThan(2 ** -41 * Math.max(1, plain.kl))
    }),
    { numRuns: 1500, seed: 1 },
  )
  expect(throughKernel).toBeGreaterThan(600)
})

test('a limit at the plain figure passes, and one just below it fails', () => {
  let judged = 0
  fc.assert(
    fc.property(cleanRows, ({ reference, candidate }) => {
      const plain = measureLogitsPlainly(reference, candidate)!
      fc.pre(plain.error > 1e-9 && plain.kl > 1e-9)
      judged++
      const passes = (limits) =>
        compareProbability(asTensor(candidate), asTensor(reference), { ...softmax, ...limits }).pass
      expect(passes({ maxError: plain.error })).toBe(true)
      expect(passes({ maxError: plain.error * 0.998 })).toBe(false)
      expect(passes({ maxError: false, maxMeanKl: plain.kl })).toBe(true)
      expect(passes({ maxError: false, maxMeanKl: plain.kl * 0.998 })).toBe(false)

      const chooses = (tieMargin) =>
        compareChoice(asTensor(candidate), asTensor(reference), { ...softmax, tieMargin }).pass
      const margin = Math.max(plain.referenceTop - plain.referenceOther, plain.candidateTop - plain.candidateOther)
      expect(chooses(margin)).toBe(true)
      expect(chooses(margin * 0.998)).toBe(margin === 0)
    }),
    { numRuns: 300, seed: 2 },
  )
  expect(judged).toBe(300)
})

test('a batch in which most rows flip has the verdict of its rows measured in full', () => {
  const batches = fc.record({
    seed: fc.nat(),
    length: fc.integer({ min: 256, max: 700 }),
    maxFlipRate: fc.constantFrom(0, 0.1, 0.3, 0.9),
    tieMargin: fc.constantFrom(0, 1e-4, 0.002, 0.03, 0.5),
  })
  fc.assert(
    fc.property(batches, ({ seed, length, ...limits }) => {
      const rows = Array.from({ length: 80 }, (_, row) =>
        noisyRows({ seed: seed + row, length, spread: [0, 0.5, 3, 20][row % 4], noise: [0.1, 1, 8][row % 3] }),
      )
      const [candidate, reference] = [rows.map((row) => row.candidate), rows.map((row) => row.reference)]
      const { measured, ...verdict } = compareChoice(candidate, reference, { ...softmax, ...limits })
      const whole = compare(kind, candidate, reference, { ...softmax, ...limits })
      expect(whole).toEqual({ ...verdict, measured: expect.objectContaining(measured) })
    }),
    { numRuns: 100, seed: 3 },
  )
})

test('equal rows have no error and no KL, exactly', () => {
  const { reference } = noisyRows({ length: 128_256 })
  reference.fill(-Infinity, 128_000)
  expect(measureLogitsFast(reference, reference.slice())).toMatchObject({ error: 0, kl: 0 })
})

test('a row of a real vocabulary goes through the kernel, and leaves nothing behind for a shorter one', () => {
  for (const length of [128_256, 257]) {
    const { reference, candidate } = noisyRows({ length })
    const fast = measureLogitsFast(reference, candidate)!
    const plain = measureLogitsPlainly(reference, candidate)!
    expect(fast.errorAt).toBe(plain.errorAt)
    expect(fast.error).toBeCloseTo(plain.error, 13)
    expect(fast.kl).toBeCloseTo(plain.kl, 12)
  }
})
