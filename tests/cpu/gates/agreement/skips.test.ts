import { afterEach, describe, expect, test, vi } from 'vitest'
import { type Abilities, DoesNotFitError, runBackendAgreement } from '../../../../src/core.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { htmlPage } from '../../../../src/report/html/page.ts'
import { markdownSummary } from '../../../../src/report/markdown.ts'
import { terminalSummary } from '../../../../src/report/terminal.ts'
import { check, failedChecks } from '../../../support/backends.ts'
import { backend } from '../../../support/classifiers.ts'
import { EVERY_TASK, type ToyTask } from '../../../support/every-task.ts'
import { reportOf, suite } from '../../report/support.ts'

afterEach(() => void vi.unstubAllEnvs())

const refusing = (numbers: number[]) => (number: number) => {
  if (numbers.includes(number)) throw new DoesNotFitError('200 tokens do not fit in 128')
}
const refusals = ({ blockers = [] }: any) =>
  blockers.flatMap(({ kind, message }: any) => (kind === 'refusedCases' ? message : []))

// The sides take turns to go first, so one case is even and one odd.
const gateOf =
  ({ options, model }: ToyTask) =>
  (reference: number[], candidate: number[], more = {}) =>
    runBackendAgreement({
      ...options(),
      reference: backend('reference', model(refusing(reference))),
      candidate: backend('candidate', model(refusing(candidate))),
      ...more,
    })

describe.for(EVERY_TASK)('$name', (task) => {
  const gate = gateOf(task)

  test('what only the candidate refuses blocks a release, from one run or from parts', async () => {
    const result = await gate([], [1, 2])
    expect(result.pass).toBe(true)
    expect(refusals(result)).toEqual([expect.stringMatching(/^only the candidate refused 2 of 6 \w+: \w+\/1, \w+\/2/)])

    const [parts, options] = [[] as any[], task.options()]
    for (const shard of ['1/2', '2/2']) {
      vi.stubEnv('MODEL_GATES_SHARD', shard)
      parts.push(await gate([], [1, 2], options))
    }
    expect(refusals(joinParts(parts))).toEqual(refusals(result))
  })

  test.for([
    [[], []],
    [[1, 2], []],
    [
      [1, 2],
      [1, 2],
    ],
  ])('nothing blocks when the reference refuses %j and the candidate %j', async ([reference, candidate]) => {
    const result = await gate(reference, candidate)
    expect([result.pass, refusals(result)]).toEqual([true, []])
    expect(result.skipped.map(({ reason }) => reason.split(':')[0])).toEqual(
      reference.map(() => 'it does not fit the reference'),
    )
  })

  test('a maxSkipRate that was given accepts it, with a note', async () => {
    const result = await gate([], [1, 2], { maxSkipRate: 0.5 })
    expect([result.pass, refusals(result)]).toEqual([true, []])
    expect(result.notes).toContainEqual(expect.stringContaining('only the candidate refused 2 of 6'))
  })
})

const [classify, embed] = EVERY_TASK

test('every summary shows the skips, and a release fails on those of the candidate alone', async () => {
  const release = async (...refused: [number[], number[]]) =>
    reportOf([suite('int8', await gateOf(classify)(...refused))], { release: true })
  const [shared, own] = [await release([1], [1]), await release([], [1])]
  expect([shared.verdict, own.verdict]).toEqual(['passed', 'failed'])
  for (const report of [shared, own])
    for (const summary of [terminalSummary(report).join('\n'), await markdownSummary(report), await htmlPage(report)])
      expect(summary).toContain('1 of 6 cases skipped')
})

test('a query that only the candidate refuses blocks too', async () => {
  const gate = (refused: number[]) => gateOf(embed)([], refused, { queries: ['find 6', 'find 7'], k: 2 })
  expect(refusals(await gate([7]))).toEqual([expect.stringContaining('queries/1')])
  expect(refusals(await gate([]))).toEqual([])
})

test('a refusal while preparing is one too, and too many options are none', async () => {
  const prepare = ({ state }: any) => refusing([0, 1])(Number(state.at(-1)))
  const candidate = backend('candidate', { ...classify.model(), prepare })
  expect(refusals(await gateOf(classify)([0], [], { candidate }))).toEqual([
    expect.stringMatching(/1 of 6 cases: cases\/1\./),
  ])
  const cases = ['text 0', 'text 1', { text: 'text 2', options: ['a', 'b', 'c'] }]
  expect(await gateOf(classify)([], [], { cases, maxOptions: 2 })).not.toHaveProperty('blockers')
})

test("a recording that lacks the refused case does not excuse it, and a live reference's error is misuse", async () => {
  const lacking = classify.model((number) => {
    if (number === 1) throw new Error('no answer')
  })
  const gate = (more: Abilities) => gateOf(classify)([], [1], { reference: backend('old', { ...lacking, ...more }) })
  expect(refusals(await gate({ replayed: true }))).toHaveLength(1)
  await expect(gate({})).rejects.toThrow('the reference failed on cases/1: no answer')
})

describe.for([{}, { topTokens: 2 }])('forced text with %j', (top) => {
  const model = (fits: (length: number) => boolean): Abilities => ({
    tokenize: (text) => Array.from(text, (letter) => letter.charCodeAt(0) % 3),
    scoreTokens(tokens) {
      if (!fits(tokens.length)) throw new DoesNotFitError('too long')
      return tokens.map((token) => Float32Array.of(token, 1.5, 0))
    },
  })
  const gate = (candidate: Abilities, more = {}) =>
    runBackendAgreement({
      reference: backend(
        'reference',
        model(() => true),
      ),
      candidate: backend('candidate', candidate),
      texts: { short: 'hi', long: 'abc'.repeat(100) },
      limits: { preset: 'port' },
      ...top,
      ...more,
    })

  test('counts the positions that were skipped', async () => {
    const red = await gate(model((length) => length < 100))
    expect(failedChecks(red)).toEqual(['checks enough texts'])
    expect(check(red, 'enough').message).toMatch(/^1 of 2 texts skipped, with 300 of 302 positions[^]*passes: 0.994$/)

    const green = await gate(
      model((length) => length > 100),
      { maxSkipRate: 0.01 },
    )
    expect(green).toMatchObject({ pass: true, checked: 300 })
    expect(green.notes).toContain('1 of 2 texts skipped, with 2 of 302 positions')
  })

  test('fromPosition is noted, and a text that ends before it counts as one text', async () => {
    const healthy = model(() => true)
    const note = 'fromPosition left the first 299 positions of each text uncompared'
    const late = await gate(healthy, { fromPosition: 299 })
    expect(late.notes).toContain(note)
    expect(late).toMatchObject({ pass: true, checked: 1 })
    expect(failedChecks(await gate(healthy, { fromPosition: 299, maxSkipRate: 0.4 }))).toEqual(['checks enough texts'])
    expect((await gate(healthy)).notes.join()).not.toContain('fromPosition')
  })

  test('a skip does not hide that the candidate read the text differently', async () => {
    const spelling = { detokenize: (tokens: number[]) => tokens.join() }
    const reference = backend('reference', { ...model(() => true), ...spelling })
    const healthy = { ...model((length) => length < 100), ...spelling }
    const tokenize = async (text: string) => (await healthy.tokenize!(text)).slice(0, 200)
    const more = { reference, maxSkipRate: 1 }
    expect(failedChecks(await gate({ ...healthy, tokenize }, more))).toEqual(['reads the same tokens'])
    expect(failedChecks(await gate(healthy, more))).toEqual([])
  })
})
