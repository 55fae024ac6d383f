import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { runBackendAgreement, runSharedDocument } from '../../../../src/core.ts'
import { readCases } from '../../../../src/formats/manifest.ts'
import { backend } from '../../../support/classifiers.ts'
import { CALL_TASKS } from '../../../support/every-task.ts'
import { scratch } from '../../../support/project.ts'
import { scenario, scripted } from '../../gates/shared-document/scripted.ts'

const INPUTS = {
  messages: [{ role: 'system', content: 'Be brief.' }],
  tools: [{ type: 'function', function: { name: 'track' } }],
  image: 'a.png',
  Images: ['a.png'],
}

describe.for(CALL_TASKS)('beside a state of $name', ({ name: task, model, options }) => {
  const gate = (fields: object, more = {}) => {
    const given: any = options()
    const cases = given.cases.map((state: unknown, at: number) => ({ state, ...(at === 4 && fields) }))
    const [reference, candidate] = ['a', 'b'].map((name) => backend(name, model()))
    return runBackendAgreement({ ...given, reference, candidate, cases, ...more })
  }

  test.for(Object.entries(INPUTS))(
    '%s is refused, unless it is empty or the state was named',
    async ([name, value]) => {
      await expect(gate({ [name]: value })).rejects.toThrow(`cases[4] has ${name}, which would not reach the models`)
      const noted = { pass: true, notes: expect.arrayContaining([`cases: 1 field not read: ${name}`]) }
      expect(await gate({ [name]: [] })).toMatchObject(noted)
      expect(
        await gate({ [name]: value }, { columns: { state: 'state', ...(task === 'classify' && { images: false }) } }),
      ).toMatchObject(noted)
    },
  )

  test('any other field is noted', async () => {
    const { pass, notes } = await gate({ system: 'billing', Expected: 'a' })
    expect([pass, notes]).toEqual([true, expect.arrayContaining(['cases: 2 fields not read: system, Expected'])])
  })
})

test('a later row with the same fields is checked too, in a sheet as well', async () => {
  const read = (last: string) =>
    readCases(join(scratch({ 'a.csv': `text,tools\na,\nb,[]\nc,${last}` }), 'a.csv'), { holds: 'text' })
  await expect(read('[1]')).rejects.toThrow(/a.csv row 4 has tools/)
  expect((await read('')).cases).toHaveLength(3)
})

describe('images', () => {
  const image = 'data:image/png;base64,AAAA'
  const sees = (name: string, top: number, vision = true) =>
    backend(name, { vision, classify: ({ images }) => (images?.length ? [top, 1 - top] : [0.5, 0.5]) })
  const gate = (row: object, top: number, more = {}) =>
    runBackendAgreement({
      reference: sees('reference', 0.9),
      candidate: sees('candidate', top),
      cases: [row],
      options: ['cat', 'dog'],
      ...more,
    })

  test.for<[object, object?]>([
    [{ state: 'What?', images: [image] }],
    [{ text: 'What?', image }],
    [{ state: 'What?', image }, { columns: { images: 'image' } }],
    [{ state: { images: [image] } }],
    [{ state: { text: 'What?', images: image } }],
  ])('%j reach both sides', async ([row, more]) => {
    expect([(await gate(row, 0.1, more)).pass, (await gate(row, 0.9, more)).pass]).toEqual([false, true])
  })

  test('may be left out on purpose', async () => {
    expect((await gate({ text: 'What?', image }, 0.1, { columns: { images: false } })).pass).toBe(true)
  })

  test.for([
    { id: 1, text: 'What?', images: [image] },
    { text: 'What?', image },
  ])('in the state %j are refused for a model that sees, and are JSON to any other', async (state) => {
    const refusal = 'has an image in its state that would be sent as JSON'
    await expect(gate({ state }, 0.1)).rejects.toThrow(`cases[0] ${refusal}`)
    const blind = { reference: sees('reference', 0.9, false), candidate: sees('candidate', 0.9, false) }
    expect(await gate({ state }, 0.9, blind)).toMatchObject({
      pass: true,
      notes: expect.arrayContaining([expect.stringContaining('sent as JSON')]),
    })

    const shared = (vision: boolean) =>
      runSharedDocument({ backend: scripted({ vision }), scenarios: [{ ...scenario, state }], checks: ['agreement'] })
    await expect(shared(true)).rejects.toThrow(refusal)
    expect((await shared(false)).pass).toBe(true)
  })
})
