import { expect, test } from 'vitest'
import { llamaCpp, probeModel, runSharedDocument } from '../../../../src/core.ts'
import { check, failures } from '../../../support/backends.ts'

const probe = await probeModel()

/** The gate on the real backend, with some of its abilities replaced. */
function runWith(replace) {
  const real = llamaCpp({ model: probe.gguf, threads: 1 })
  const open = async (context) => {
    const abilities = await real.open(context)
    return { ...abilities, ...replace(abilities) }
  }
  return runSharedDocument({ backend: { name: 'planted', open }, scenarios: ['probe-support'] })
}

/** Only the shared mode goes through `fault`. */
const inShared = (fault) => (real) => ({
  answer: (request) => (request.mode === 'shared' ? fault(request, real.answer) : real.answer(request)),
})

const rewording = (request, reword) => ({
  ...request,
  questions: Object.fromEntries(
    Object.entries<any>(request.questions).map(([name, one], at) => [
      name,
      { ...one, instructions: reword(one.instructions, at, name) },
    ]),
  ),
})

async function expectRed(replace, words, message, { only = false } = {}) {
  const result = await runWith(replace)
  expect(result.pass).toBe(false)
  expect(check(result, words)).toMatchObject({ status: 'failed', message: expect.stringMatching(message) })
  if (only) expect(failures(result)).toHaveLength(1)
  return result
}

test('the control passes every check', async () => {
  const result = await runWith(inShared((request, answer) => answer(request)))
  expect(result.checks.map(({ status }) => status)).toEqual(Array(13).fill('passed'))
  expect(result.pass).toBe(true)
})

test('a token spans the split', async () => {
  // The probe has no token of two bytes, so one stands in for the two at the split.
  const splitPrompt = (real) => (state, question) => {
    const { prefix, suffix } = real.splitPrompt(state, question)
    return { prefix, suffix, whole: [...prefix.slice(0, -1), 258, ...suffix.slice(1)] }
  }
  const message = /split before token 168, and first differs at token 167[^]*167 +document +61 ":" +258/
  await expectRed((real) => ({ splitPrompt: splitPrompt(real) }), 'spans the split', message, { only: true })
})

test('off by one when all is cached', async () => {
  let last
  const fault = (request, answer) => {
    const cached = last === (last = JSON.stringify(request))
    return answer(cached ? rewording(request, (text) => text.slice(0, -1)) : request)
  }
  const result = await expectRed(inShared(fault), 'same prompt twice', /asked twice in a row[^]*refund alone/)
  expect(check(result, 'answers agree').status).toBe('passed')
})

test('a branch leaks into the next', async () => {
  let left = ''
  const fault = (request, answer) => {
    const texts = Object.values<any>(request.questions).map(({ instructions }) => instructions)
    const leaked = left
    left = texts.at(-1)
    return answer(rewording(request, (text, at) => (at === 0 ? text + leaked : text)))
  }
  const result = await expectRed(inShared(fault), 'A, then B, then A', /"refund" after "mood"/)
  expect(check(result, 'answers agree').status).toBe('passed')
})

test('a stale document, in a cache that goes by its length and its ends', async () => {
  const cache = new Map()
  const fault = ({ state, ...rest }, answer) => {
    const key = `${state.length} ${state.slice(0, 40)} ${state.slice(-40)}`
    if (!cache.has(key)) cache.set(key, state)
    return answer({ ...rest, state: cache.get(key) })
  }
  await expectRed(inShared(fault), 'second document', /the cache is stale/, { only: true })
})

test('answers are swapped, by a batch that is sorted and not sorted back', async () => {
  const fault = async (request, answer) => {
    const reply = await answer(request)
    const nouls = Object.keys(request.questions).filter((name) => request.questions[name].type === 'noul')
    const text = (name) => request.questions[name].instructions
    const sorted = nouls.toSorted((a, b) => text(b).localeCompare(text(a)))
    const swapped = nouls.map((name, at) => [name, reply.answers[sorted[at]]])
    return { ...reply, answers: { ...reply.answers, ...Object.fromEntries(swapped) } }
  }
  const result = await expectRed(inShared(fault), 'reordered', /2 of 4 flipped[^]*outage/)
  expect(check(result, 'answers agree').status).toBe('passed')
})

test('the cache never hits', async () => {
  const fault = (request, answer) => answer({ ...request, mode: 'sequential' })
  const result = await expectRed(inShared(fault), 'at most once', /evaluated 4 times, so the cache never hits/, {
    only: true,
  })
  expect(result.scenarios[0].document_prefills).toBe(4)
})

test('the sequential mode uses the cache too', async () => {
  const replace = (real) => ({ answer: (request) => real.answer({ ...request, mode: 'shared' }) })
  await expectRed(replace, 'at most once', /did not start afresh/, { only: true })
})

test('branches that say they are batched run one by one', async () => {
  const fault = async (request, answer) => ({ ...(await answer(request)), branchBatches: 4 })
  await expectRed(inShared(fault), 'batched', /4 questions took 4 batches/, { only: true })
})

test('a question depends on its batch mates', async () => {
  const fault = (request, answer) =>
    answer(Object.keys(request.questions).length === 1 ? rewording(request, () => 'Outage: ') : request)
  await expectRed(inShared(fault), 'alone', /a question alone \(the candidate\)/)
})

test('a second batch gets the first branch again', async () => {
  const fault = (request, answer) => answer(rewording(request, (text, at) => (at >= 4 ? 'Outage: ' : text)))
  await expectRed(inShared(fault), 'duplicated', /refund_again/, { only: true })
})

test("a question's name reaches the prompt", async () => {
  const fault = (request, answer) =>
    answer(rewording(request, (text, _, name) => (name.startsWith('n0') ? text + name : text)))
  await expectRed(inShared(fault), 'renamed', /Keep names out of the prompt/, { only: true })
})

test('the shared path drops the front of the document', async () => {
  const fault = (request, answer) => answer({ ...request, state: request.state.slice(-60) })
  const result = await expectRed(inShared(fault), 'answers agree', /shared \(the candidate\) differs from sequential/)
  expect(check(result, 'as expected').message).toContain('Sequential evaluation gets it right')
  expect(result.scenarios[0].strict_0_03_gate_passed).toBe(false)
})
