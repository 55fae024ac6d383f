import { expect, test } from 'vitest'
import { calibrate, defineBackend, DoesNotFitError, runBackendAgreement } from '../../../../src/core.ts'
import { failures } from '../../../support/backends.ts'

const LONGEST = 12

/** A tagger whose tokens are the text's characters. */
function tagger({ spell = (text: string) => text, vocabulary = 128, label = 'PER', cuts = true, shows = true } = {}) {
  return defineBackend({
    name: 'tagger',
    open: ({ truncate }) => ({
      tag(text) {
        if (text.length > LONGEST && !(truncate && cuts)) throw new DoesNotFitError('it is too long')
        return [{ label, start: 0, end: 1 + ((text.charCodeAt(1) + text.length) % 5) }]
      },
      ...(shows && {
        inputTokens: (text) => ({
          sequences: [Array.from(spell(text as string).slice(0, LONGEST), (letter) => letter.charCodeAt(0))],
          cut: (text as string).length > LONGEST,
          vocabulary,
        }),
      }),
    }),
  })
}

const lower = (text: string) => text.toLowerCase()
const gate = (candidate, more = {}) =>
  runBackendAgreement({ task: 'tag', cases: ['Anna left', 'then rain'], reference: tagger(), candidate, ...more })

test('other tokens from one vocabulary are red, though the outputs agree', async () => {
  expect(failures(await gate(tagger({ spell: lower })))[0].message).toMatchInlineSnapshot(`
    "the two sides read other tokens in 1 of 2 cases
      on cases/0, the candidate gets other tokens from position 0: [97, 110, 110, 97], against the reference's [65, 110, 110, 97]  "Anna left"
      Compare their tokenizer files, prompts and lengths. If the difference is meant, set sameTokens: false.

    0 of 2 spans lost and 0 added, in 0 of 2 cases; within the limits: F1 1, one label's loss 0"
  `)
})

test('other tokens lead a failure', async () => {
  const [{ message }] = failures(await gate(tagger({ spell: lower, vocabulary: 64, label: 'ORG' })))
  expect(message).toMatch(/^the two sides read other tokens in 1 of 2 cases\n[^]*F1 0 is below 1/)
})

test.for([
  [{ vocabulary: 64 }, {}, 'their vocabularies differ'],
  [{}, { sameTokens: false }, 'sameTokens is false'],
] as const)('other tokens that are meant are only noted: %j', async ([own, options, why]) => {
  expect(await gate(tagger({ spell: lower, ...own }), options)).toMatchObject({
    pass: true,
    notes: [`the two sides read other tokens in 1 of 2 cases, and ${why}`],
  })
})

const cases = ['Anna left', 'Anna left for Oslo at noon']

test('truncate cuts what would be skipped, and the result counts it', async () => {
  expect(await gate(tagger(), { cases })).toMatchObject({ checked: 1, truncated: 0, skipped: [{ index: 1 }] })
  expect(await gate(tagger(), { cases, truncate: true })).toMatchObject({
    pass: true,
    checked: 2,
    truncated: 1,
    notes: [expect.stringContaining('1 of 2 cases cut')],
  })
  expect((await calibrate({ task: 'tag', cases, reference: tagger(), truncate: true })).checked).toBe(2)
})

test('truncate is refused where a side cannot cut, and noted where it cannot count', async () => {
  await expect(gate(tagger({ cuts: false }), { cases, truncate: true })).rejects.toThrow(
    'truncate is set, and the candidate could not cut',
  )
  expect((await gate(tagger({ shows: false }), { cases, truncate: true })).notes).toContainEqual(
    expect.stringContaining('its cuts were not counted'),
  )
})

test("a backend's note on the ability in use is in the result", async () => {
  const noting = defineBackend({
    name: 'noting',
    open: async (context) => ({ ...(await tagger().open(context)), abilityNotes: { tag: 'by rule', embed: 'unused' } }),
  })
  expect((await gate(noting)).notes).toEqual(['the candidate: by rule'])
  expect((await gate(noting, { reference: noting })).notes).toEqual(['by rule', expect.stringContaining('same model')])
})
