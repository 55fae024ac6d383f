import { expect, test } from 'vitest'
import { question, runSharedDocument } from '../../../../src/core.ts'
import { scenario, scripted } from './scripted.ts'

const having = (fields) => ({ scenarios: [{ ...scenario, ...fields }] })
const asking = (one) => having({ questions: { q: one } })

test('the builders give the request form', () => {
  expect([question.noul('a'), question.choice('b', { x: null, y: 'Y' }), question.score('c', ['l', 'h'])]).toEqual([
    { type: 'noul', instructions: 'a' },
    { type: 'choice', instructions: 'b', criteria: { x: null, y: 'Y' } },
    { type: 'score', instructions: 'c', criteria: ['l', 'h'] },
  ])
  expect(() => question.choice('b', { x: null })).toThrow('question.choice: criteria must be an object of two or more')
})

test('a request written by hand works, with `instruction`, a model and names that are numbers', async () => {
  const orders = new Set()
  const backend = scripted({
    change: (_, { questions }) =>
      orders.add(
        Object.values<any>(questions)
          .map((one) => one.instructions)
          .join(''),
      ),
  })
  const questions = { 1: { type: 'noul', instruction: 'a' }, 2: { type: 'noul', instruction: 'b' } }
  expect((await runSharedDocument({ backend, ...having({ model: 'any', questions }) })).pass).toBe(true)
  expect(orders).toContain('ab')
  expect(orders).toContain('ba')
})

test.for([
  [{ scenario: [] }, 'Did you mean "scenarios"?'],
  [{ scenarios: [] }, 'scenarios must be a non-empty array'],
  [{ scenarios: ['suport'] }, 'Did you mean "support"?'],
  [{ scenarios: [scenario, scenario] }, 'two scenarios are named "ticket"'],
  [{ longDocumentTokens: 1000 }, 'longDocumentTokens has no effect'],
  [{ checks: ['reuse'] }, 'checks must include "agreement"'],
  [{ limits: { maxErorr: 0.1 } }, 'Did you mean "maxError"?'],
  [{ limits: { score: { tieMargin: 0.1 } } }, 'limits.score: unknown option "tieMargin"'],
  [{ limits: { maxError: false, maxFlipRate: false } }, 'every limit in limits is lifted'],
  [{ limits: { score: { maxError: false } } }, 'a score chooses nothing'],
  [{ limits: { characterisation: 0.02 } }, 'must be looser than maxError, which is 0.03'],
  [{ backend: { name: 'mute', open: () => ({}) } }, 'lacks what this gate needs: answer'],
  [having({ state: ' ' }), 'scenario "ticket": state is empty'],
  [having({ state: { photo: Buffer.of(1) } }), 'state must be text or a JSON value'],
  [having({ images: [1] }), 'images must be an array of data URLs, paths or buffers'],
  [having({ questions: {} }), 'questions must be an object of one or more'],
  [having({ expected: { refnud: true } }), 'Did you mean "refund"?'],
  [having({ expected: { team: 'support' } }), 'expected.team must be "billing" or "sales"'],
  [having({ expected: { refund: {} } }), 'expected.refund allows every answer'],
  [having({ expected: { urgency: { atLeast: 2 } } }), 'expected.urgency allows no answer'],
  [asking({ type: 'yesno', instructions: 'a' }), 'question "q": type must be "noul" or'],
  [asking({ type: 'noul' }), 'question "q": instructions must be a string'],
  [asking({ type: 'score', instructions: 'a', criteria: ['one'] }), 'two or more levels'],
])('misuse throws: %#', async ([options, message]) => {
  await expect(runSharedDocument({ backend: scripted(), scenarios: [scenario], ...options })).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})
