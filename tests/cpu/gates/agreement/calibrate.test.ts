import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { calibrate, runBackendAgreement } from '../../../../src/core.ts'
import { backend, seededCases, seededClassifier, shift } from '../../../support/classifiers.ts'

const cases = seededCases(60)
const reference = seededClassifier('reference')

/** Its error changes from run to run, up to `size`. */
function noisy(size: number, seed: number) {
  const random = seededRandom(seed)
  return seededClassifier(`noise of ${size}`, (values) => shift(values, size * (0.9 + 0.1 * random.next())))
}

describe('noise that straddles the default limit, and a fault twice its size', async () => {
  const gate = async (candidate: any, limits: any) =>
    (await runBackendAgreement({ reference, candidate, cases, limits })).pass
  const fault = seededClassifier('faulty', (values) => shift(values, 0.042))

  test('a limit that is widened until the noise passes hides the fault', async () => {
    expect(await gate(noisy(0.021, 1), { tieMargin: 0.1 })).toBe(false)
    expect(await gate(fault, { tieMargin: 0.1, maxError: 0.05 })).toBe(true)
  })

  test('calibrated limits pass the noise and catch the fault', async () => {
    const calibration = await calibrate({ reference, cases, candidates: [noisy(0.021, 1)] })
    const { noise, noise_from, limit, fault: smallest } = calibration.metrics.maxError
    expect({ noise, noise_from }).toEqual({ noise: expect.closeTo(0.021, 3), noise_from: 'noise of 0.021' })
    expect(limit).toBeGreaterThan(noise)
    expect(limit).toBeLessThan(smallest)
    for (let seed = 2; seed < 22; seed++) expect(await gate(noisy(0.021, seed), calibration)).toBe(true)
    expect(await gate(fault, calibration)).toBe(false)
  })
})

test('it measures a repeat, a batch and the variations of the reference, and all five faults', async () => {
  const varied = { ...reference, variations: () => ({ 'one thread': noisy(0.001, 1) }) }
  const { harmless, faults, metrics } = await calibrate({ reference: varied, cases })
  expect(harmless.map(({ name }) => name)).toEqual(['a repeat', 'a batch of 8', 'one thread'])
  expect(faults.map(({ name }) => name)).toEqual([
    'NaN',
    'swapped labels',
    'swapped rows',
    'a temperature of 1.5',
    'probabilities rounded to tenths',
  ])
  expect(metrics.maxError.noise_from).toBe('one thread')
})

test('with no noise at all, the limits still leave room for another machine', async () => {
  const { limits, metrics } = await calibrate({ reference, cases })
  expect(limits!.maxError).toBeCloseTo(metrics.maxError.fault / 10, 3)
})

test('when the noise overlaps a fault it says so, and no gate takes the result', async () => {
  const calibration = await calibrate({ reference, cases, candidates: [noisy(0.2, 1)] })
  expect(calibration).toMatchObject({
    pass: false,
    limits: null,
    message: expect.stringContaining('overlaps a planted fault'),
  })
  await expect(runBackendAgreement({ reference, candidate: reference, cases, limits: calibration })).rejects.toThrow(
    'holds no limits',
  )
})

test('a broken candidate is not harmless, and skipped cases are capped', async () => {
  const broken = backend('broken', { classify: () => [NaN, NaN, NaN] })
  await expect(calibrate({ reference, cases, candidates: [broken] })).rejects.toThrow('broken cannot count as harmless')
  await expect(calibrate({ reference, cases, maxOptions: 2 })).rejects.toThrow('60 of 60 cases skipped')
})
