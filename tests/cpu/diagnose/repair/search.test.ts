import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sum } from '../../../../src/base/statistics.ts'
import type { Restorable } from '../../../../src/diagnose/repair/format.ts'
import { searchMix } from '../../../../src/diagnose/repair/search.ts'

type Part = Restorable & { loss: number }

/** The parts' losses add up, and a mix holds when at most `allowed` is left. */
async function search(parts: Part[], allowed: number, budget = 54) {
  let evaluations = 0
  const left = (restored: Restorable[]) => sum(parts.filter((one) => !restored.includes(one)).map(({ loss }) => loss))
  const evaluate = async (restored: Restorable[]) => (
    evaluations++,
    { loss: left(restored), holds: left(restored) <= allowed }
  )
  const found = await searchMix({ parts, floor: 0, budget, evaluate })
  return { ...found, names: found.restored.map(({ name }) => name), left, evaluations }
}

const part = (name: string, bytes: number, loss: number): Part => ({ name, bytes, loss })

test('what gains most for each byte is restored first', async () => {
  const { names } = await search(
    [part('large', 100, 10), part('small', 10, 6), part('tiny', 5, 5), part('idle', 1, 0)],
    10,
  )
  expect(names).toEqual(['small', 'tiny'])
})

test('small parts take the place of a large one that would gain more than is needed', async () => {
  const { names } = await search(
    [part('embeddings', 1000, 100), part('a', 20, 1), part('b', 20, 1), part('c', 20, 1)],
    101,
  )
  expect(names).toEqual(['a', 'b'])
})

test('parts that a later one makes needless are dropped', async () => {
  expect((await search([part('cheap', 1, 1), part('needed', 100, 50), part('dear', 500, 1)], 5)).names).toEqual([
    'needed',
  ])
})

test('one broken part among 300 is found within the budget', async () => {
  const parts = Array.from({ length: 300 }, (_, at) =>
    part(`blk.${Math.floor(at / 10)}.${'abcdefghij'[at % 10]}`, 10, at === 137 ? Infinity : 0.001),
  )
  expect(await search(parts, 1)).toMatchObject({ names: ['blk.13.h'], grouped: true })
})

test('whatever the parts and the budget, the mix holds, and the budget does too', async () => {
  const anyPart = fc.record({
    name: fc.stringMatching(/^[a-z]{1,2}\d$/),
    bytes: fc.nat(1000),
    loss: fc.integer({ min: 1, max: 100 }),
  })
  await fc.assert(
    fc.asyncProperty(
      fc.array(anyPart, { minLength: 1, maxLength: 90, size: 'max' }),
      fc.integer({ min: 4, max: 60 }),
      fc.nat(99),
      async (parts, budget, percent) => {
        const allowed = (sum(parts.map(({ loss }) => loss)) * percent) / 100
        const { restored, safer, left, evaluations } = await search(parts, allowed, budget)
        expect(evaluations).toBeLessThanOrEqual(budget)
        expect(left(restored)).toBeLessThanOrEqual(allowed)
        expect(left(safer)).toBeLessThanOrEqual(left(restored) / 4)
      },
    ),
    { seed: 1 },
  )
})
