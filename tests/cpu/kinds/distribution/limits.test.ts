import { expect, test } from 'vitest'
import { rateUpperBound } from '../../../../src/base/statistics.ts'
import { compareChoice, compareProbability, runBackendAgreement } from '../../../../src/core.ts'
import { echo, pair } from '../../../support/classifiers.ts'

const rows = (count: number, error: (at: number) => number) =>
  Array.from({ length: count }, (_, at) => [0.6 + error(at), 0.4 - error(at)])
const reference = rows(200, () => 0)

test('a limit is inclusive, in float64 and float32', () => {
  expect(compareProbability([0.52, 0.48], [0.5, 0.5]).pass).toBe(true)
  expect(compareProbability(Float32Array.of(0.72, 0.28), Float32Array.of(0.7, 0.3)).pass).toBe(true)
  expect(compareProbability([0.520000001, 0.48], [0.5, 0.5]).pass).toBe(false)
  expect(compareProbability([0.5 + 2 ** -53, 0.5], [0.5, 0.5], 0).pass).toBe(false)
})

test('a failure never prints as equal to its limit', () => {
  const { message } = compareProbability([0.520000001, 0.48], [0.5, 0.5])
  expect(message).toContain('0.0201')
  expect(message).toContain('Smallest limit that passes: 0.021')
})

test('maxP99Error forgives one case in a hundred, and no more', () => {
  const limits = { maxError: false, maxP99Error: 0.01 } as const
  expect(
    compareProbability(
      rows(200, (at) => (at < 2 ? 0.1 : 0)),
      reference,
      limits,
    ).pass,
  ).toBe(true)
  expect(
    compareProbability(
      rows(200, (at) => (at < 3 ? 0.1 : 0)),
      reference,
      limits,
    ).message,
  ).toContain('p99 error 0.1 exceeds 0.01')
})

test('maxMeanKl is KL(reference ‖ candidate)', () => {
  const kl = 0.9 * Math.log(0.9 / 0.5) + 0.1 * Math.log(0.1 / 0.5)
  expect(compareProbability([0.5, 0.5], [0.9, 0.1], { maxError: false, maxMeanKl: kl })).toMatchObject({
    pass: true,
    meanKl: expect.closeTo(kl, 12),
  })
  expect(compareProbability([0.5, 0.5], [0.9, 0.1], { maxError: false, maxMeanKl: 0.36 }).message).toContain(
    'mean KL 0.369 exceeds 0.36',
  )
  expect(compareProbability([1, 0], [0.99, 0.01], { maxMeanKl: 5 }).message).toContain(
    'gives 0 to an option that the reference allows',
  )
})

test('maxFlipRate is a share of the cases', () => {
  const candidate = rows(200, (at) => (at < 4 ? -0.2 : 0))
  expect(compareChoice(candidate, reference, { maxFlipRate: 0.02 }).pass).toBe(true)
  expect(compareChoice(candidate, reference, { maxFlipRate: 0.019 }).message).toContain(
    'maxFlipRate 0.02, or tieMargin 0.2',
  )
})

test('the bound on the true rate is the exact one', () => {
  expect(rateUpperBound(0, 300)).toBeCloseTo(1 - 0.05 ** (1 / 300), 10)
  expect(rateUpperBound(1, 10)).toBeCloseTo(0.3942, 4)
  expect(rateUpperBound(5000, 100_000)).toBeCloseTo(0.05115, 4)
})

test('giving one limit never lifts another', () => {
  expect(compareProbability([0.65, 0.35], [0.6, 0.4], { maxMeanKl: 1 }).pass).toBe(false)
  expect(() => compareProbability([1, 0], [1, 0], { maxError: false })).toThrow('every limit is lifted')
  expect(() => compareChoice([1, 0], [1, 0], { maxFlipRate: false })).toThrow('nothing to check')
})

test.each([
  [compareChoice, { maxError: 0.1 }, 'maxError is a limit of toBeWithinProbability'],
  [compareProbability, { tieMargin: 0.1 }, 'tieMargin is a limit of toAgreeOnChoice'],
  [compareProbability, { maxEror: 0.1 }, 'Did you mean "maxError"?'],
  [compareProbability, NaN, 'maxError must be a number from 0 to 1'],
  [compareProbability, { maxError: null }, 'not null'],
  [compareProbability, '0.1', 'the options must be an object'],
  [compareChoice, { activation: 'relu' }, '"softmax" or "sigmoid"'],
])('a bad option throws: %#', (compare: any, options, cause) => {
  expect(() => compare([1, 0], [1, 0], options)).toThrow(cause)
})

test('a failure leads with the worst cases, by name', () => {
  const reference = { 'emotion/2': { joy: 0.9104 }, 'phishing/4': { phishing: 0.612 }, fine: { x: 0.5 } }
  const candidate = { 'emotion/2': { joy: 0.8871 }, 'phishing/4': { phishing: 0.5465 }, fine: { x: 0.5 } }
  expect(compareProbability(candidate, reference).message).toBe(
    [
      '2 of 3 cases exceed 0.02 (maxError), with a largest error of 0.0655',
      '',
      '  case        option    reference  candidate  error',
      '  phishing/4  phishing  0.6120     0.5465     0.0655',
      '  emotion/2   joy       0.9104     0.8871     0.0233',
      '',
      '  p50 0.023, p99 0.0655, mean KL 0.00137. Smallest limit that passes: 0.066',
    ].join('\n'),
  )
})

test("a message stays short, and users' text stays text", () => {
  const named = (row: number[]) =>
    Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`\u001b[31m\n${at}${'x'.repeat(500)}`, row]))
  for (const compare of [compareChoice, compareProbability]) {
    for (const row of [
      [0.1, 0.9],
      [NaN, 1],
    ]) {
      const { message } = compare(named(row), named([0.9, 0.1]))
      expect(message.split('\n').length).toBeLessThanOrEqual(25)
      expect(message).not.toContain('\u001b')
      expect(message.length).toBeLessThan(2500)
    }
  }
})

test.for(['softmax', 'sigmoid'] as const)(
  '%s on probabilities is misuse, in a matcher and in a gate',
  async (activation) => {
    const [healthy, flipped] = [
      [
        [0.93, 0.07],
        [1, 0],
        [0.2, 0.8],
      ],
      [
        [0.07, 0.93],
        [0, 1],
        [0.8, 0.2],
      ],
    ]
    const cause = 'probabilities already'
    expect(() => compareChoice(flipped, healthy, { activation })).toThrow(cause)
    expect(() => compareProbability(flipped, healthy, { activation })).toThrow(cause)
    const cases = healthy.map((row, at) => pair(row, flipped[at]))
    await expect(
      runBackendAgreement({ reference: echo('reference'), candidate: echo('candidate'), cases, activation }),
    ).rejects.toThrow(cause)

    const logits = [
      [0.93, 0.07],
      [2.5, -1],
      [1, 0],
    ]
    expect(compareChoice(logits, logits, { activation }).pass).toBe(true)
  },
)

test('a choice that a tieMargin excused is noted', () => {
  expect(
    compareChoice(
      [
        [0.45, 0.55],
        [1, 0],
      ],
      [
        [0.55, 0.45],
        [1, 0],
      ],
      { tieMargin: 0.2 },
    ),
  ).toMatchObject({
    pass: true,
    notes: ['1 of 2 choices changed within tieMargin 0.2, and did not count'],
  })
})
