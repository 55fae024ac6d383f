import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { seededRandom } from '../../../src/base/random.ts'
import { compareSpeed, GateInputError } from '../../../src/core.ts'

// The clock moves only when a task says so, so no test here depends on the machine's speed.
let now = 0
const takes = (ms: () => number) => () => void (now += ms())
beforeEach(() => void vi.spyOn(performance, 'now').mockImplementation(() => now))
afterEach(() => void vi.restoreAllMocks())

const noisy = (ms: number, seed: number) => {
  const random = seededRandom(seed)
  return takes(() => ms * (0.7 + 0.6 * random.next()))
}

test('a clear result takes few samples', async () => {
  expect(await compareSpeed(noisy(5, 1), noisy(10, 2))).toMatchObject({ pass: true, samples: 10 })
  const slow = await compareSpeed(noisy(30, 1), noisy(10, 2), { maxRatio: 1.2 })
  expect(slow).toMatchObject({ pass: false, compared: true, samples: 10 })
  expect(slow.message).toMatch(/times as long .* above 1.2/)
})

test('it samples more while the interval straddles the limit', async () => {
  const verdict: any = await compareSpeed(noisy(1, 1), noisy(1, 2), { maxRatio: 1.08 })
  expect(verdict.pass).toBe(true)
  expect(verdict.samples).toBeGreaterThan(20)
})

test('at its time budget it fails as inconclusive', async () => {
  expect(await compareSpeed(noisy(10, 1), noisy(10, 2), { timeBudget: 1000 })).toMatchObject({
    pass: false,
    compared: false,
    message: expect.stringContaining('inconclusive'),
  })
  expect(
    (
      await compareSpeed(
        takes(() => 1),
        takes(() => 2000),
      )
    ).message,
  ).toContain('too few for an interval')
})

test('the sides take turns, so a machine that slows down is fair to both', async () => {
  const calls: string[] = []
  const side = (name: string) => takes(() => 10 + calls.push(name) / 100)
  expect((await compareSpeed(side('c'), side('r'), { maxRatio: 1.01 })).pass).toBe(true)
  expect(calls.slice(4, 12).join('')).toBe('rccrrccr')
})

test('it waits for asynchronous work, and repeats quick work', async () => {
  const later = (ms: number) => () => Promise.resolve().then(takes(() => ms))
  expect(await compareSpeed(later(0.002), later(0.001))).toMatchObject({ pass: false, ratio: expect.closeTo(2, 3) })
})

test('a candidate that throws fails, and a reference that throws is misuse', async () => {
  const fails = () => Promise.reject(new Error('out of memory'))
  expect(
    await compareSpeed(
      fails,
      takes(() => 1),
    ),
  ).toMatchObject({ compared: false, message: expect.stringContaining('out of memory') })
  await expect(
    compareSpeed(
      takes(() => 1),
      fails,
    ),
  ).rejects.toThrow(GateInputError)
  await expect(compareSpeed(Promise.resolve() as any, fails)).rejects.toThrow('the candidate must be a function')
})

test('the matcher', async () => {
  await expect(takes(() => 1)).toBeNoSlowerThan(takes(() => 2))
  await expect(takes(() => 3)).not.toBeNoSlowerThan(takes(() => 2))
})
