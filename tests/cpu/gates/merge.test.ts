import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { runBackendAgreement, runLongContextRecall } from '../../../src/core.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { backend, seededCases, seededClassifier, shift } from '../../support/classifiers.ts'
import { seesLast } from './recall/scripted.ts'

afterEach(() => void vi.unstubAllEnvs())

const TIMING = /_ms$|_s$|_at$|^peak_|seconds|^duration/
const timingsAside = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (name, item) => (TIMING.test(name) ? undefined : item)))

async function inParts(count: number, run: () => Promise<any>) {
  const parts = []
  for (let index = 1; index <= count; index++) {
    vi.stubEnv('MODEL_GATES_SHARD', `${index}/${count}`)
    parts.push(await run())
  }
  vi.unstubAllEnvs()
  return parts
}

const reference = seededClassifier('reference')
// Two flips, both among the even cases, and an infinite KL.
const candidate = seededClassifier('candidate', (row, state) =>
  ['case 0', 'case 4'].includes(state as string) ? shift(row, Math.max(...row)) : shift(row, 0.001),
)
const agreement =
  (more = {}) =>
  () =>
    runBackendAgreement({
      reference,
      candidate,
      cases: seededCases(20),
      limits: { maxFlipRate: 0.1, maxError: false },
      ...more,
    })

test.each([
  ['a rate that one part alone would break', {}, true],
  ['quantiles, KL and batches', { limits: { maxP99Error: 0.01, maxMeanKl: 1 }, batchSize: 3 }, false],
  ['fewer cases than parts', { cases: seededCases(2).slice(1) }, true],
])('agreement in parts equals one run: %s', async (_, more, pass) => {
  const parts = await inParts(2, agreement(more))
  expect(parts.map((part) => part.pass)).toEqual([false, false])
  const joined = joinParts(parts.toReversed())
  expect(joined.pass).toBe(pass)
  expect(timingsAside(joined)).toEqual(timingsAside(await agreement(more)()))
})

test('recall in parts equals one run', async () => {
  const run = () => runLongContextRecall({ backend: seesLast(1500), lengths: [1000, 3000] })
  const joined = joinParts(await inParts(3, run))
  expect(joined.pass).toBe(false)
  expect(timingsAside(joined)).toEqual(timingsAside(await run()))
})

test('a missing, repeated, foreign or failed part fails the merge', async () => {
  const [first, second] = await inParts(2, agreement())
  const [, foreign] = await inParts(2, agreement({ cases: seededCases(21) }))
  const [, failed] = await inParts(
    2,
    agreement({ candidate: backend('candidate', { classify: () => Promise.reject(new Error('lost')) }) }),
  )
  expect(() => joinParts([first])).toThrow('part 2 of 2 is missing')
  expect(() => joinParts([first, first, second])).toThrow('part 1 of 2 is given 2 times')
  expect(() => joinParts([first, foreign])).toThrow('not of one run')
  expect(() => joinParts([first, failed])).toThrow(/part 2 of 2 failed: .*lost/)
})

test.each(['0/2', '3/2', 'half'])('MODEL_GATES_SHARD=%s is an error', async (value) => {
  vi.stubEnv('MODEL_GATES_SHARD', value)
  await expect(agreement()()).rejects.toThrow('is not understood')
})

test.for(['cases', 'texts'])('parts of version 1 join into what one run gave then, for %s', (name) => {
  const { parts, whole } = JSON.parse(readFileSync(join(import.meta.dirname, 'data', 'parts-v1.json'), 'utf8'))[name]
  const then = timingsAside(whole)
  // A message may have gained advice.
  for (const check of then.checks) check.message = expect.stringContaining(check.message)
  expect(timingsAside(joinParts(parts))).toMatchObject(then)
})
