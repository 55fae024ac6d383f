import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { type Abilities, DoesNotFitError, runBackendAgreement } from '../../../../src/core.ts'
import { checksWith } from '../../../support/backends.ts'
import { backend } from '../../../support/classifiers.ts'
import { CALL_TASKS } from '../../../support/every-task.ts'
import { scratch } from '../../../support/project.ts'

const gate = (reference: Abilities, candidate: Abilities, options: object) =>
  runBackendAgreement({
    reference: backend('reference', reference),
    candidate: backend('candidate', candidate),
    ...options,
  })

describe('the warm-up', () => {
  const brokenAt = (call: number) => {
    let calls = 0
    return () => calls++ === call && 'broken'
  }

  test.for(CALL_TASKS)('$name: a broken first answer is red, or misuse in a reference', async ({ model, options }) => {
    const red = await gate(model(), model(brokenAt(0)), options())
    expect(checksWith('failed', red)[0]).toMatch(/cases\/0/)
    expect(red.notes).toContainEqual(expect.stringContaining('the warm-up'))
    await expect(gate(model(brokenAt(0)), model(), options())).rejects.toThrow("the reference's case cases/0")
    expect((await gate(model(), model(brokenAt(1)), options())).pass).toBe(false)

    const green = await gate(model(), model(), options())
    expect([green.pass, green.notes.join()]).toEqual([true, expect.not.stringContaining('warm-up')])
  })

  const [{ model, options }] = CALL_TASKS

  test('a first answer that is sound and wrong is red, unless the reference gives it too', async () => {
    const cold = (): Abilities => {
      const buffer = new Float32Array(2)
      let calls = 0
      return { classify: (input) => (buffer.set(calls++ ? (model().classify!(input) as any) : [1, 0]), buffer) }
    }
    expect(await gate(model(), cold(), options())).toMatchObject({ pass: false, checked: 6, choice_agreement: 5 })
    expect((await gate(cold(), cold(), options())).pass).toBe(true)
  })

  test('is not spent on a case that the reference refuses', async () => {
    const reference = model((number) => {
      if (number < 2) throw new DoesNotFitError('too long')
    })
    expect((await gate(reference, model(brokenAt(0)), options())).pass).toBe(false)
    expect((await gate(reference, model(), options())).pass).toBe(true)
  })
})

describe('a side that changes its input does not change that of the other', () => {
  const answer = (value: number) => [value / 10, 1 - value / 10]

  test.for<[string, () => unknown, (input: any) => number, (input: any) => unknown]>([
    [
      'a list',
      () => ({ messages: [1, 2, 3] }),
      ({ state }) => state.messages.length,
      ({ state }) => state.messages.splice(1),
    ],
    ['a Map', () => new Map([['a', [1]]]), ({ state }) => state.get('a')[0], ({ state }) => state.get('a').fill(9)],
    ['a typed array', () => ({ x: Float32Array.of(1) }), ({ state }) => state.x[0], ({ state }) => state.x.fill(9)],
    [
      'an image',
      () => ({ text: '', images: [Buffer.of(1)] }),
      ({ images }) => images[0].readUInt8(),
      ({ images }) => images[0].fill(9),
    ],
  ])('%s', async ([, state, read, change]) => {
    const model = { vision: true, classify: (input: any) => answer(read(input)) }
    const options = () => ({ cases: [{ state: state(), options: ['a', 'b'] }] })
    const given = options()
    expect((await gate(model, { ...model, prepare: (input) => void change(input) }, given)).pass).toBe(false)
    expect(given).toEqual(options())
    expect((await gate(model, model, options())).pass).toBe(true)
  })

  test("the copy keeps a file's order of keys", async () => {
    const cases = join(scratch({ 'cases.jsonl': '{"state":{"2":"b","1":"a"},"options":["a","b"]}' }), 'cases.jsonl')
    const seen = new Set<string>()
    const model = { classify: ({ state }: any) => (seen.add(JSON.stringify(state)), [1, 0]) }
    await gate(model, model, { cases })
    expect([...seen]).toEqual(['{"2":"b","1":"a"}'])
  })

  const forced = { texts: ['ab'], limits: { preset: 'port' } }
  const scoring: Abilities = {
    tokenize: () => [0, 1],
    scoreTokens: (tokens) => tokens.map((token) => Float32Array.of(3 * token, 1)),
  }

  test('forced tokens, and rows of any type', async () => {
    const ids = [0, 0]
    const writes = (last: number) => ({ ...scoring, tokenize: () => ids.fill(last, 1) })
    expect((await gate(writes(1), writes(0), forced)).pass).toBe(false)
    expect((await gate(writes(1), writes(1), forced)).pass).toBe(true)

    const row = new Float64Array(2)
    const fills = (first: number): any => ({
      ...scoring,
      *scoreTokens(tokens: number[]) {
        for (const token of tokens) yield row.fill(token).fill(first, 0, 1)
      },
    })
    expect((await gate(fills(5), fills(-5), forced)).pass).toBe(false)
    expect((await gate(fills(5), fills(5), forced)).pass).toBe(true)
  })

  test('the tokens that a side shows', async () => {
    const [{ model, options }] = CALL_TASKS
    const shown = { sequences: [[0]], cut: false, vocabulary: 9 }
    const shows = (token: number) => ({ ...model(), inputTokens: () => (shown.sequences[0].fill(token), shown) })
    expect((await gate(shows(1), shows(2), options())).pass).toBe(false)
    expect((await gate(shows(1), shows(1), options())).pass).toBe(true)
  })
})
