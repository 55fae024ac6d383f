// A softmax over a case's options must not hide what the model gave.
import { expect, test, vi } from 'vitest'
import { type Classes, classifierHead } from '../../../../src/backends/heads/classifier.ts'
import { classifyByReply } from '../../../../src/backends/heads/language-model.ts'
import { compareChoice, compareProbability, defineBackend, runBackendAgreement } from '../../../../src/core.ts'
import { sigmoid } from '../../../../src/kinds/distribution/measure-row.ts'
import { failures, opened, toInput } from '../../../support/backends.ts'

const labels = ['toxic', 'insult', 'threat']
const model = (outputs: number[], classes: Partial<Classes> = {}) =>
  defineBackend({
    name: 'model',
    open: () =>
      classifierHead(async (texts) => texts.map(() => outputs), { labels, count: outputs.length, ...classes }),
  })
const gate = (reference, candidate, more = {}, options = labels) =>
  runBackendAgreement({ reference, candidate, cases: [{ state: 'a text', options }], ...more })

const MULTI = { problemType: 'multi_label_classification' }
const [insults, misses] = [
  [8, 2, -4],
  [8, -2, -4],
]
const FALL = sigmoid(2) - sigmoid(-2)

test.for([
  [MULTI, {}],
  [MULTI, { independent: true }],
  [MULTI, { activation: 'sigmoid' }],
  [{}, { independent: true }],
  [{}, { activation: 'sigmoid' }],
])('a label that falls from 0.88 to 0.12 is red: %j', async ([classes, reading]) => {
  const result = await gate(model(insults, classes), model(misses, classes), reading)
  expect(result).toMatchObject({
    pass: false,
    choice: { flipped: 1, decisions: 3 },
    max_probability_error: expect.closeTo(FALL, 9),
  })
})

test.for([{}, { activation: 'sigmoid' }])('a sigmoid in the graph is taken once: %j', async (reading) => {
  const inGraph = (logits: number[]) => model(logits.map(sigmoid), { applied: 'sigmoid' })
  expect((await gate(model(insults, MULTI), inGraph(insults), reading)).pass).toBe(true)
  expect((await gate(inGraph(insults), inGraph(misses), reading)).max_probability_error).toBeCloseTo(FALL, 9)
})

test('a lost problem_type is red, even where every value is saturated', async () => {
  const [{ message }] = failures(await gate(model([40, -40, -40], MULTI), model([40, -40, -40])))
  expect(message).toContain('gives one choice among its classes, and the reference a yes or no for each class')
})

test('a label outside the options counts, when each is its own yes or no', async () => {
  const result = await gate(model(insults, MULTI), model(misses, MULTI), {}, ['toxic', 'threat'])
  expect(result.choice).toMatchObject({ worst: [{ referenceChoice: 'insult: yes' }] })
})

test('a temperature is planted in independent values one by one', async () => {
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const same = model([3, 1, -2], MULTI)
  // It moves each by under 0.1. Taken as one distribution, the first would fall by half.
  const { strength } = await gate(same, same, { limits: { maxError: 0.1 } }).finally(() => vi.unstubAllEnvs())
  expect(strength!.faults).toContainEqual(expect.objectContaining({ name: 'a temperature of 1.5', status: 'missed' }))
})

test('a winner outside the options is a flip, an error and a wrong answer', async () => {
  const cases = [{ state: 'a text', options: ['toxic', 'insult'], expected: 'toxic' }]
  expect(await gate(model(insults), model([8, 2, 30]), { cases })).toMatchObject({
    pass: false,
    choice: { worst: [{ referenceChoice: 'toxic', candidateChoice: 'threat' }] },
    max_probability_error: expect.closeTo(1, 4),
    accuracy: { reference: 1, candidate: 0 },
  })
})

test('the matchers see it too, and say when only one side shows it', async () => {
  const input = toInput({
    state: 'a text',
    options: [
      ['toxic', 'toxic'],
      ['insult', 'insult'],
    ],
  })
  const [reference, candidate] = await Promise.all(
    [insults, [8, 2, 30]].map(async (logits) => (await opened(model(logits))).classify(input)),
  )
  expect([compareChoice(candidate, reference).pass, compareProbability(candidate, reference).pass]).toEqual([
    false,
    false,
  ])
  expect(compareChoice(candidate, [...(reference as number[])]).notes).toEqual([
    expect.stringContaining('only one side showed'),
  ])
})

test.for([{}, { independent: true }, { limits: { maxError: false, maxMeanKl: 0.1 } }])(
  'a cross-encoder whose scores all fall is red: %j',
  async (more) => {
    const scoring = (logit: number) => model([logit], { labels: undefined })
    const result = await gate(scoring(3), scoring(-3), more, ['one passage', 'another'])
    expect(result).toMatchObject({ pass: false, max_probability_error: expect.closeTo(sigmoid(3) - sigmoid(-3), 9) })
  },
)

const replying = (mass: number) =>
  defineBackend({
    name: 'language model',
    open: () => ({ classify: classifyByReply(async () => ({ weights: [0.7, 0.2, 0.1], mass })) }),
  })

test('a language model that now answers something else is red under any limits', async () => {
  const [{ message }] = failures(await gate(replying(0.9), replying(1e-6), { limits: { maxError: false } }))
  expect(message).toContain('gives the options 0.000001 of its probability, and the reference 0.9')
})

test('a smaller change in what the options hold is an error, and a low share on both sides a note', async () => {
  expect(await gate(replying(0.9), replying(0.6))).toMatchObject({
    pass: false,
    max_probability_error: expect.closeTo(0.3, 9),
  })
  expect((await gate(replying(1.0000001), replying(1))).pass).toBe(true)
  expect(await gate(replying(0.001), replying(0.001))).toMatchObject({
    pass: true,
    notes: [expect.stringContaining('would answer something else')],
  })
})

test.for([
  ['sigmoid', [0.99, 0.88, 0.02], [0.99, 0.12, 0.02]],
  ['softmax', [0.95, 0.033, 0.016], [0.9, 0.05, 0.05]],
] as const)('%s on values that are probabilities already is misuse', ([activation, reference, candidate]) => {
  expect(() => compareChoice(candidate, reference, { activation })).toThrow('probabilities already')
})

test('logits of which only some lie in 0..1 are logits', () => {
  const logits = [
    [0.2, 0.4, 0.9],
    [0.2, -0.4, 0.9],
  ]
  expect(compareChoice(logits, logits, { activation: 'sigmoid' }).pass).toBe(true)
})

test('classes without names are noted, and are not matched to options in another order', async () => {
  const unnamed = (outputs: number[]) => model(outputs, { labels: undefined })
  const sound = await gate(model(insults), unnamed(insults))
  expect([sound.pass, sound.notes]).toEqual([true, [expect.stringContaining('only one side has names')]])

  const reversed = labels.toReversed()
  for (const sides of [
    [model(insults), unnamed(insults.toReversed())],
    [unnamed(insults.toReversed()), model(insults)],
  ])
    expect(failures(await gate(sides[0], sides[1], {}, reversed))[0].message).toContain('cannot be matched by position')
  expect((await gate(model(insults), model(insults), {}, reversed)).pass).toBe(true)
})

test('an activation that only one side has in its graph is noted', async () => {
  const inGraph = model(insults.map(sigmoid), { applied: 'sigmoid' })
  expect((await gate(model(insults, MULTI), inGraph)).notes).toEqual([expect.stringContaining('only one side ends in')])
  expect((await gate(inGraph, model(insults.map(sigmoid), { applied: 'sigmoid' }))).notes).toEqual([])
})
