import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { runBackendAgreement, runLongContextRecall } from '../../../src/core.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { backend, seededCases, seededClassifier, shift } from '../../support/classifiers.ts'
import { failedChecks } from '../../support/backends.ts'
import { scratch } from '../../support/project.ts'
import { QUESTIONS, toyChat } from '../../support/toy-chat.ts'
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

test.for([false, true])('chat in parts equals one run, from text alone: %s', async (textOnly) => {
  const candidate = toyChat({ textOnly, bias: { ' nine': -20 } })
  const sides = { reference: { ...toyChat(), identity: undefined }, candidate: { ...candidate, identity: undefined } }
  const run = () => runBackendAgreement({ task: 'chat', ...sides, cases: QUESTIONS, limits: { preset: '8-bit' } })
  const joined = joinParts(await inParts(2, run))
  expect(joined).toMatchObject({ pass: false, method: textOnly ? 'audit' : 'forced', checked: 3 })
  expect(timingsAside(joined)).toEqual(timingsAside(await run()))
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
  // A message may have other words now, and still starts with the same counts.
  const counts = (text: string) => /\d+ of \d+/.exec(text)?.[0] ?? text
  const then = JSON.parse(JSON.stringify(timingsAside(whole)), (key, value) =>
    key === 'message' ? expect.stringContaining(counts(value)) : value,
  )
  expect(timingsAside(joinParts(parts))).toMatchObject(then)
})

test('parts of version 1 merge with a note, and not with newer ones', async () => {
  const [first, second] = await inParts(2, agreement())
  const older = (part: any) => ({ ...part, shard: { ...part.shard, identity: undefined } })
  expect(joinParts([older(first), older(second)]).notes).toEqual([expect.stringContaining('an earlier release made')])
  expect(() => joinParts([older(first), second])).toThrow('not of one run')
})

describe('what changes between two parts', () => {
  async function merged(gate: (backend: any, image: string) => Promise<any>, model: any, change: object = {}) {
    const parts = []
    for (const [index, own] of [{}, change].entries()) {
      // Each part has a machine of its own.
      const { weights = 'w', tokenizer = 't', image = 'i', ...identity }: any = own
      const folder = scratch({ weights, tokenizer, 'a.png': image })
      const files = ['weights', 'tokenizer'].map((name) => join(folder, name))
      const settings = { threads: 1, baseUrl: `http://machine-${index}/v1` }
      const backend = { ...model, identity: () => ({ runtime: 'one 1.0', files, settings, ...identity }) }
      vi.stubEnv('MODEL_GATES_SHARD', `${index + 1}/2`)
      parts.push(await gate(backend, folder))
    }
    return joinParts(parts)
  }
  const detector = (name: string) =>
    backend(name, { detect: () => [{ label: 'cat', score: 1, box: { xmin: 0, ymin: 0, xmax: 1, ymax: 1 } }] })
  const detect = (candidate: any, cases: string) =>
    runBackendAgreement({ task: 'detect', reference: detector('r'), candidate, cases })
  const recall = (backend: any) => runLongContextRecall({ backend, lengths: [1000] })

  test.each([
    [{ weights: 'W' }, "the SHA-256 of the candidate's model"],
    [{ tokenizer: 'T' }, "the candidate's other files"],
    [{ runtime: 'one 1.1' }, "the candidate's runtime is one 1.0 in part 1 of 2, and one 1.1 in part 2 of 2"],
    [{ settings: { threads: 2 } }, "the candidate's settings"],
    [{ image: 'I' }, "the cases' files"],
  ])('%j fails the merge', async (change, message) => {
    await expect(merged(detect, detector('c'), change)).rejects.toThrow(message)
  })

  test('paths and addresses do not, in agreement or recall', async () => {
    expect((await merged(detect, detector('c'))).pass).toBe(true)
    expect((await merged(recall, seesLast(1500))).pass).toBe(true)
    await expect(merged(recall, seesLast(1500), { weights: 'W' })).rejects.toThrow("the backend's model")
  })
})

test('a part fails by itself for a NaN, and the merge is still that of one run', async () => {
  const run = agreement({ candidate: seededClassifier('c', (row, state) => (state === 'case 3' ? [NaN, 0, 0] : row)) })
  const parts = await inParts(2, run)
  expect(parts.map((part) => failedChecks(part))).toEqual([[], ['agrees on choice']])
  expect(timingsAside(joinParts(parts))).toEqual(timingsAside(await run()))
})

test('outputs are constant, or not, over all the parts', async () => {
  const side = (classify: any) => backend('side', { classify })
  const kinds = async (classify: any) => {
    const parts = await inParts(
      2,
      agreement({ reference: side(classify), candidate: side(classify), cases: seededCases(4) }),
    )
    expect(parts.map(({ blockers }) => blockers)).toEqual([undefined, undefined])
    return joinParts(parts).blockers?.map(({ kind }) => kind)
  }
  expect(await kinds(() => [1, 0, 0])).toEqual(['constantOutputs'])
  expect(await kinds(({ state }: any) => (/[02]/.test(state) ? [1, 0, 0] : [0, 1, 0]))).toBeUndefined()
})
