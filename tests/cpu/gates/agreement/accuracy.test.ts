import { afterEach, expect, test, vi } from 'vitest'
import { pairedInterval } from '../../../../src/base/statistics.ts'
import { runBackendAgreement } from '../../../../src/core.ts'
import { agreementView } from '../../../../src/gates/agreement/view.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { check, failedChecks } from '../../../support/backends.ts'
import { echo, pair } from '../../../support/classifiers.ts'

const [a, b] = [
  [0.9, 0.1],
  [0.1, 0.9],
]
const times = (count: number, reference: unknown, candidate: unknown, expected: unknown) =>
  Array.from({ length: count }, () => pair(reference, candidate, { expected }))
// 3 broke and 1 mended, in 20.
const cases = [...times(3, b, a, 'b'), ...times(1, b, a, 'a'), ...times(9, a, a, 'a'), ...times(7, b, b, 'b')]
const only = (maxAccuracyDrop: number) => ({ maxFlipRate: false, maxError: false, maxAccuracyDrop }) as const
const run = (more: any) =>
  runBackendAgreement({ reference: echo('reference'), candidate: echo('candidate'), cases, ...more })

afterEach(() => vi.unstubAllEnvs())

test('the limit is inclusive, and may be the only one', async () => {
  const result = await run({ limits: only(0.1) })
  expect(result).toMatchObject({ pass: true, measured: { maxAccuracyDrop: 0.1 }, limits: { maxAccuracyDrop: 0.1 } })
  expect(result.checks.map(({ name }) => name)).toEqual(['checks enough cases', 'keeps its accuracy'])
  expect(failedChecks(await run({ limits: only(0.099) }))).toEqual(['keeps its accuracy'])
  expect(failedChecks(await run({ limits: { maxAccuracyDrop: 0.1 } }))).toEqual([
    'agrees on choice',
    'is within probability',
  ])
})

test('a failure, the result and the view give the interval and the classes', async () => {
  const result = await run({ limits: only(0.01) })
  expect(check(result, 'keeps its accuracy').message).toMatchInlineSnapshot(`
    "accuracy fell by 0.1, more than 0.01 (maxAccuracyDrop), on 20 cases, from 95% to 85%: 3 broke and 1 fixed

      case     expected  candidate  input
      cases/0  b         a          "{"reference":[0.1,0.9],"candidate":[0.9,0.1]}"
      cases/1  b         a          "{"reference":[0.1,0.9],"candidate":[0.9,0.1]}"
      cases/2  b         a          "{"reference":[0.1,0.9],"candidate":[0.9,0.1]}"

      The true drop is between -0.12 and 0.33 (95%, paired).
      By class: b 100% to 70% of 10.
      maxAccuracyDrop is 0.01. Smallest limit that passes: 0.1"
  `)
  expect(result.accuracy_change).toEqual({
    drop: 0.1,
    interval: pairedInterval(3, 1, 20),
    classes: [
      { class: 'b', cases: 10, reference: 1, candidate: 0.7, broke: 3, mended: 0 },
      { class: 'a', cases: 10, reference: 0.9, candidate: 1, broke: 0, mended: 1 },
    ],
  })
  expect(agreementView(result)).toContainEqual(
    expect.objectContaining({
      title: 'Accuracy by class',
      rows: [['b', '10', '100%', '70%', '3', '0'], expect.anything()],
    }),
  )
})

test('it is measured when it is not set, and a gain is negative', async () => {
  expect((await run({ cases: times(2, b, a, 'a') })).measured.maxAccuracyDrop).toBe(-1)
})

test('shards give what one run does', async () => {
  const parts = []
  for (const shard of ['1/2', '2/2']) {
    vi.stubEnv('MODEL_GATES_SHARD', shard)
    parts.push(await run({ limits: only(0.01), cases: [...cases, pair(a, a, { note: 1 })] }))
  }
  vi.unstubAllEnvs()
  const { checks, accuracy_change, measured, notes } = await run({
    limits: only(0.01),
    cases: [...cases, pair(a, a, { note: 1 })],
  })
  expect(notes).toEqual([
    'cases: 1 field not read: note',
    'maxAccuracyDrop rests on 20 of 21 cases: the others have no expected',
  ])
  expect(joinParts(parts)).toMatchObject({ pass: false, checks, accuracy_change, measured, notes })
})

test.for([
  ['a broken candidate', [...cases, pair(a, [NaN, 1])], {}, 'the candidate is broken in 1 of 21'],
  ['a reference that is never right', times(3, a, a, 'b'), {}, "the reference's accuracy is 0%"],
  [
    'no checked answer',
    [pair(a), { ...pair(a), options: ['a', 'b', 'c'], expected: 'a' }],
    { maxOptions: 2 },
    'every case with expected was skipped',
  ],
] as const)('as the only limit, it is red on %s', async ([, cases, more, cause]) => {
  const result = await run({ cases, limits: only(0.5), ...more })
  expect(result.pass).toBe(false)
  expect(check(result, 'keeps its accuracy').message).toContain(cause)
})

test.for([
  [{ cases: [pair(a, a, { gold: 'a' })], limits: only(0.1) }, /none has it[^]*not read: gold/],
  [{ limits: only(1) }, 'nothing would be checked'],
  [{ limits: only(0.1), batchSize: 2 }, 'batchSize needs a limit'],
  [{ task: 'embed', cases: ['a'], limits: { maxAccuracyDrop: 0 } }, 'only the task classify'],
] as const)('misuse throws: %#', async ([more, cause]) => {
  await expect(run(more)).rejects.toThrow(cause)
})

test('planted faults are held to it', async () => {
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const { strength } = await run({
    limits: only(0.05),
    cases: Array.from({ length: 10 }, (_, at) => (at % 2 ? times(1, a, a, 'a') : times(1, b, b, 'b'))).flat(),
  })
  expect(strength!.faults).toContainEqual({
    name: 'swapped rows',
    status: 'caught',
    message: expect.stringContaining('accuracy fell'),
  })
  expect(strength!.weak).toBe(true)
})

test('a multi-label model must give the whole list, and any other one key of it', async () => {
  const listed = (reference: number[], candidate: number[]) => times(1, reference, candidate, ['b', 'a'])
  const lost = await run({ cases: listed([0.9, 0.8], [0.9, 0.2]), independent: true, limits: only(0) })
  expect(lost).toMatchObject({ pass: false, cases: [{ expected: 'a + b', candidate_choice: 'a', flip: 'broke' }] })
  expect(await run({ cases: listed(a, b), limits: only(0) })).toMatchObject({ pass: true, accuracy: { candidate: 1 } })
})
