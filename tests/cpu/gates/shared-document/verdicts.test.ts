import { describe, expect, test } from 'vitest'
import { question, runBackendContract, runSharedDocument } from '../../../../src/core.ts'
import { check } from '../../../support/backends.ts'
import { changingShared, drifting, scenario, scripted } from './scripted.ts'

const run = (backend, options = {}) => runSharedDocument({ backend, scenarios: [scenario], ...options })
const agreement = async (backend, limits?) => check(await run(backend, { limits }), 'answers agree')
const red = (message) => ({ status: 'failed', message: expect.stringMatching(message) })

describe('limits', () => {
  test('the default is 0.03, inclusive', async () => {
    expect((await agreement(drifting({ noul: 0.03 }))).status).toBe('passed')
    expect(await agreement(drifting({ noul: 0.0301 }))).toMatchObject(
      red(/refund[^]*Smallest limit that passes: 0.031/),
    )
  })

  test("a type's limit lifts no other type's", async () => {
    const limits = { score: { maxError: 0.05 } }
    expect(await agreement(drifting({ score: 0.04 }), limits)).not.toHaveProperty('strict_limit_missed_by')
    expect(await agreement(drifting({ score: 0.04, choice: 0.04 }), limits)).toMatchObject(
      red(/1 of 2 cases exceed 0.03/),
    )
  })

  test('a characterisation bound passes, and records the miss', async () => {
    const limits = { score: { characterisation: 0.05 } }
    const result = await run(drifting({ score: 0.0428, noul: 0.01 }), { limits })
    expect(result.pass).toBe(true)
    expect(check(result, 'answers agree')).toMatchObject({
      message: expect.stringContaining('"urgency" misses the strict limit of 0.03 by 0.013'),
      strict_limit_missed_by: expect.closeTo(0.0128, 9),
    })
    expect(result.scenarios[0]).toMatchObject({
      max_probability_delta: expect.closeTo(0.0428, 9),
      score_probability_delta: expect.closeTo(0.0428, 9),
      strict_0_03_gate_passed: false,
    })
    expect(await agreement(drifting({ score: 0.051 }), limits)).toMatchObject(
      red(/score questions: with characterisation in place of maxError, 1 of 1 case exceeds 0.05/),
    )
  })

  test('another choice fails within any bound, unless it is a near-tie', async () => {
    const backend = drifting({ choice: 0.02 }, 0.49)
    expect(await agreement(backend, { characterisation: 0.5 })).toMatchObject(red(/1 of 2 flipped/))
    expect((await agreement(backend, { tieMargin: 0.02 })).message).toContain('1 other choice that the limits allow')
  })

  test('a calibration gives the limits', async () => {
    const calibration = { kind: 'calibration', format_version: 1, limits: { maxError: 0.005 } }
    expect(await agreement(drifting({ noul: 0.01 }), calibration)).toMatchObject(red(/exceed 0.005/))
  })

  test('a failure of 200 questions under three limits stays within 25 lines', async () => {
    const kinds = Object.values(scenario.questions)
    const questions = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`q${at}`, kinds[at % 3]]))
    const result = await run(drifting({ noul: -0.5, choice: -0.5, score: -0.5 }), {
      scenarios: [
        {
          ...scenario,
          questions,
          expected: Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`q${3 * at}`, true])),
        },
      ],
      limits: { noul: { maxError: 0.01 }, choice: { maxError: 0.02 } },
    })
    expect(check(result, 'answers agree').message).toMatch(/exceed 0.01[^]*exceed 0.02[^]*exceed 0.03/)
    for (const { message } of result.checks) expect(message.split('\n').length).toBeLessThanOrEqual(25)
  })
})

describe('a broken shared reply fails', () => {
  test.for<[string, (reply: any) => unknown, RegExp]>([
    ['NaN', ({ answers }) => (answers.team.probabilities.billing = NaN), /team has NaN/],
    ['null', ({ answers }) => (answers.refund = { type: 'noul', noul: null }), /refund has null/],
    ['a missing answer', ({ answers }) => delete answers.team, /team is missing/],
    ['an extra answer', ({ answers }) => (answers.other = answers.team), /other was not asked/],
    ['another type', ({ answers }) => (answers.refund = answers.team), /has the type "choice"/],
    ['a missing option', ({ answers }) => delete answers.team.probabilities.sales, /for the options billing, sales/],
    ['another legend', ({ answers }) => (answers.urgency.legend = { 0: 'high', 1: 'low' }), /has the legend/],
    ['a choice against its probabilities', ({ answers }) => (answers.team.choice = 'sales'), /chooses "sales"/],
    ['a score against its probabilities', ({ answers }) => (answers.urgency.score += 1), /scores 1.2/],
    ['no answers', (reply) => delete reply.answers, /its answers are undefined/],
  ])('%s', async ([, change, message]) => {
    const result = await run(changingShared(change))
    expect(check(result, 'answers agree')).toMatchObject(red(message))
    expect(result.pass).toBe(false)
    expect(result.scenarios.some((one) => one.strict_0_03_gate_passed)).toBe(false)
  })

  test('also when the sequential one is broken too', async () => {
    expect(await agreement(scripted({ first: () => NaN }))).toMatchObject(red(/broken in 3 of 3/))
  })

  test('also when the backend writes every reply into one object', async () => {
    const one = {}
    const backend = scripted({
      first: ({ mode }) => (mode === 'shared' ? 0.6 : 0.9),
      change: (reply) => (reply.answers = Object.assign(one, reply.answers)),
    })
    expect(await agreement(backend)).toMatchObject(red(/3 of 3 cases exceed/))
  })
})

test('a broken sequential reply is a broken reference', async () => {
  const backend = scripted({ first: ({ mode }) => (mode === 'shared' ? 0.8 : NaN) })
  await expect(run(backend)).rejects.toThrow('the reference is broken: the sequential answer to "refund" has NaN')
})

describe('reuse', () => {
  const reuse = async (change, state = scenario.state) =>
    check(await run(changingShared(change), { scenarios: [{ ...scenario, state }] }), 'at most once')

  test('allows a partial block for each question, and no more', async () => {
    const long = 'word '.repeat(1000)
    expect((await reuse((reply) => (reply.evaluatedTokens += 32), long)).status).toBe('passed')
    expect(await reuse((reply) => (reply.evaluatedTokens += 33), long)).toMatchObject(red(/misses part of the time/))
  })

  test('a short document that is evaluated twice does not hide in that allowance', async () => {
    expect(await reuse((reply) => (reply.evaluatedTokens += 4), 'only four short words')).toMatchObject(red(/2 times/))
  })

  test.for([
    [{ evaluatedTokens: undefined }, /evaluatedTokens must be a whole number/],
    [{ evaluatedTokens: 0 }, /evaluatedTokens must be a whole number of 1 or more/],
    [{ documentTokens: 1 }, /1 tokens in shared mode and 101 in sequential/],
  ])('%j fails', async ([counts, message]) => {
    expect(await reuse((reply) => Object.assign(reply, counts))).toMatchObject(red(message))
  })

  test('branchBatchSize bounds the batches', async () => {
    const backend = changingShared((reply) => (reply.branchBatches = 2))
    expect(check(await run(backend), 'batched').status).toBe('passed')
    expect(check(await run(backend, { branchBatchSize: 4 }), 'batched')).toMatchObject(red(/of 4 allows 1/))
  })
})

describe('a renamed question', () => {
  test('may not move at all on a backend that repeats itself', async () => {
    const backend = scripted({ first: (_request, _question, name) => 0.8 + name.length * 1e-6 })
    expect(check(await run(backend), 'renamed').status).toBe('failed')
  })

  test('is held to the limits on one that does not', async () => {
    let calls = 0
    const outcome = check(await run(scripted({ first: () => 0.8 + calls++ * 1e-6 })), 'renamed')
    expect(outcome).toMatchObject({ status: 'passed', message: expect.stringContaining('does not repeat itself') })
  })
})

test('expected answers', async () => {
  const expecting = async (expected) =>
    check(await run(scripted(), { scenarios: [{ ...scenario, expected }] }), 'expected')
  expect((await expecting({ refund: { atLeast: 0.8 }, team: 'billing', urgency: { atMost: 0.2 } })).status).toBe(
    'passed',
  )
  expect(await expecting({ refund: { atLeast: 0.9 }, team: 'sales', urgency: { atMost: 0.1 } })).toMatchObject(
    red(/3 of 3[^]*refund +at least 0.9 +0.8 +0.8[^]*team +sales +billing[^]*look at the model/),
  )
  expect((await expecting({ refund: false })).status).toBe('failed')
})

test('a replay has no timings', async () => {
  expect((await run(scripted())).scenarios[0].sequential_ms).toBeGreaterThan(0)
  expect((await run(scripted({ replayed: true }))).scenarios[0]).toMatchObject({ shared_ms: null, sequential_ms: null })
})

test('what cannot be checked is not run, with the reason', async () => {
  const single = { name: 'single', state: scenario.state, questions: { refund: question.noul('Refund?') } }
  const reasons = async (one) =>
    (await run(scripted(), { scenarios: [one] })).checks.flatMap(({ status, message }) =>
      status === 'not-run' ? message : [],
    )
  expect(await reasons(scenario)).toEqual([
    'the backend has no splitPrompt',
    expect.stringContaining('reports no branchBatches'),
    expect.stringContaining('too alike to show a stale cache'),
    expect.stringContaining('the backend has no chat'),
  ])
  expect((await reasons(single)).filter((reason) => reason === 'it needs two or more questions')).toHaveLength(5)
})

describe('an answer that contradicts itself in both modes is red, as it is in the contract', () => {
  test.for<[string, (answers: any) => unknown, string]>([
    ['choice', ({ team }) => (team.choice = 'sales'), 'has the choice "sales", which is not its most probable key'],
    ['score', ({ urgency }) => (urgency.score += 1), 'has score 1.2, but its probabilities give'],
    ['noul', ({ refund }) => (refund.probabilities = [0.1, 0.9]), 'has noul 0.8, but its probabilities give 0.1'],
    ['sum', ({ refund }) => (refund.probabilities.no = 0.9), 'sums to 1.7'],
  ])('%s', async ([, change, message]) => {
    const backend = scripted({ change: ({ answers }) => change(answers) })
    expect(await agreement(backend)).toMatchObject(red(message))
    const contract = await runBackendContract({ backend, samples: { answer: [scenario] } })
    expect(check(contract, 'answer: results')).toMatchObject(red(message))
  })

  test('in the sequential mode alone, it is a broken reference', async () => {
    const backend = scripted({
      change: ({ answers }, { mode }) => mode === 'sequential' && (answers.refund.probabilities.no = 0.9),
    })
    await expect(run(backend)).rejects.toThrow('the sequential answer to "refund" sums to 1.7')
  })
})

test.for([
  { maxError: 1, maxFlipRate: 1 },
  { maxError: false, tieMargin: 1 },
  { characterisation: 1, maxFlipRate: false },
  { noul: { maxError: 1, maxFlipRate: false } },
  { score: { maxError: 1 } },
])('limits that cannot fail are misuse: %j', async (limits) => {
  await expect(run(scripted(), { limits })).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringMatching(/lifted|needs a limit/),
  })
})
