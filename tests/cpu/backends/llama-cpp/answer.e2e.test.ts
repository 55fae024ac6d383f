import { readdirSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { llamaCpp, probeModel, question, runSharedDocument } from '../../../../src/core.ts'
import { check, failures, opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

const probe = await probeModel()
const backend = (options = {}) => llamaCpp({ model: probe.gguf, threads: 1, ...options })

const state = 'The facts are these. Refund: Y, Handler: B, Urgency: C. That is all.'
const questions = {
  refund: question.noul('Refund: '),
  team: question.choice('Handler: ', { technical: null, billing: 'Payments' }),
  urgency: question.score('Urgency: ', ['low', ['soon', 'this week'], { description: 'now' }]),
}
const documentTokens = state.length + '\n\nQuestion:'.length
const questionTokens = 29

test('answers have the names and values of the request form', async () => {
  const near = (value) => expect.closeTo(value, 1)
  const option_mass = near(0.95)
  expect(await (await opened(backend())).answer({ state, questions, mode: 'sequential' })).toEqual({
    answers: {
      refund: { type: 'noul', noul: near(1), probabilities: { yes: near(1), no: near(0) }, option_mass },
      team: {
        type: 'choice',
        choice: 'billing',
        confidence: near(1),
        probabilities: { technical: near(0), billing: near(1) },
        option_mass,
      },
      urgency: {
        type: 'score',
        score: near(2),
        probabilities: { 0: near(0), 1: near(0), 2: near(1) },
        legend: { 0: 'low', 1: 'soon; this week', 2: 'now' },
        option_mass,
      },
    },
    documentTokens,
    evaluatedTokens: 3 * documentTokens + questionTokens,
  })
})

test('a model that answers something else has little mass on the options, and the gate says so', async () => {
  const scenario = {
    name: 'other',
    state: 'It says here: Refund: ? And so on.',
    questions: { refund: questions.refund },
  }
  const result = await runSharedDocument({ backend: backend(), scenarios: [scenario], checks: ['agreement'] })
  expect(result.scenarios[0].questions[0].option_mass).toBeLessThan(0.001)
  expect(result.checks[0].message).toMatch(/The options held only .*"refund"/)
  expect(result.notes).toEqual([expect.stringContaining('"other", the options of refund held under 25%')])
})

test.for([
  [{}, 1],
  [{ branchBatchSize: 2 }, 2],
  [{ reuse: 'erase' }, undefined],
  [{ reuse: 'state-file' }, 1],
])('%j evaluates the document once, and keeps it for the next request', async ([options, branchBatches]) => {
  const model = await opened(backend(options))
  const first = await model.answer({ state, questions, mode: 'shared' })
  expect(first.evaluatedTokens).toBe(documentTokens + questionTokens)
  expect(first.branchBatches).toBe(branchBatches)
  expect(first.answers.team.choice).toBe('billing')
  expect((await model.answer({ state, questions, mode: 'shared' })).evaluatedTokens).toBe(questionTokens)
})

test('a state file is removed after the request', async () => {
  const model = await opened(backend({ reuse: 'state-file' }))
  const folder = scratch()
  vi.stubEnv('TMPDIR', folder)
  onTestFinished(() => void vi.unstubAllEnvs())
  await model.answer({ state, questions, mode: 'shared' })
  expect(readdirSync(folder)).toEqual([])
})

describe.for(['copy', 'erase', 'state-file', 'decision-context'])('reuse: %s', (reuse) => {
  // The decision context writes its own prompt, which ends with the last option, and numbers the options from 0.
  const digits = {
    name: 'digits',
    state: 'These are the facts of the case. Handler: 1, Feeling: 0. Nothing else is known of it.',
    questions: {
      team: question.choice('Which team?', { technical: null, billing: 'Handler: ' }),
      mood: question.choice('Which mood?', { pleased: null, angry: 'Feeling: ' }),
      refund: question.noul('A refund?'),
      urgency: question.score('How urgent?', ['low', 'high']),
    },
    expected: { team: 'billing', mood: 'pleased' },
  }

  test('passes the gate', async () => {
    const scenarios = reuse === 'decision-context' ? [digits] : probe.scenarios.slice(0, 1)
    const result = await runSharedDocument({ backend: backend({ reuse }), scenarios })
    expect(failures(result)).toEqual([])
    for (const words of ['agree', 'at most once', 'second document', 'as expected']) {
      expect(check(result, words).status).toBe('passed')
    }
  })

  test.for(['shared', 'sequential'])('refuses a %s prompt that does not fit', async (mode) => {
    const model = await opened(backend({ reuse, contextSize: 256 }))
    const request = { state: 'x'.repeat(250), questions, mode }
    await expect(model.answer(request)).rejects.toMatchObject({ name: 'DoesNotFitError' })
  })
})
