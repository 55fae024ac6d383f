import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { calibrate, DoesNotFitError, runBackendAgreement } from '../../../../src/core.ts'
import { withTexts } from '../../../../src/gates/agreement/case-text.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { backend } from '../../../support/classifiers.ts'
import { scratch } from '../../../support/project.ts'

const sides = (reference: any, candidate = reference) => ({
  reference: backend('reference', reference),
  candidate: backend('candidate', candidate),
})
const failures = ({ checks }: any): string[] =>
  checks.flatMap(({ status, message }: any) => (status === 'failed' ? message : []))
const first = { classify: ({ options }: any) => options.map((_: unknown, at: number) => Number(at === 0)) }

afterEach(() => vi.unstubAllEnvs())

test("a case takes its own options, else the gate's, else the reference's labels", async () => {
  const choices = async (more = {}) => {
    const cases = [
      { text: 'a', label: 0, options: ['own', 'x'] },
      { text: 'b', label: 0 },
    ]
    const result = await runBackendAgreement({ ...sides({ ...first, labels: ['label', 'x'] }, first), cases, ...more })
    return result.cases.map((one) => one.reference_choice)
  }
  expect(await choices()).toEqual(['own', 'label'])
  expect(await choices({ options: { gate: 'Described', x: null } })).toEqual(['own', 'gate'])
  const cases = [{ text: 'a', id: 1 }]
  expect((await calibrate({ reference: sides({ ...first, labels: ['a', 'b'] }).reference, cases })).notes).toContain(
    'cases: 1 field not read: id',
  )
})

test.for([undefined, { 0: 'a', 1: 'b' }, [0, 1], () => ['a', 'b']])('labels of %s are none', async (labels) => {
  const both = sides({ ...first, labels })
  await expect(runBackendAgreement({ ...both, cases: ['a'] })).rejects.toThrow('the reference has no labels')
  expect((await runBackendAgreement({ ...both, cases: ['a'], options: ['x', 'y'] })).pass).toBe(true)
})

test.for([
  [{ task: 'embed', options: ['a', 'b'] }, 'options does not apply to the task embed'],
  [{ task: 'embed', columns: { expected: 'label' } }, 'have no "expected"'],
  [{ options: ['a'] }, 'the gate: options must be two or more'],
] as const)('%j is refused', async ([more, cause]) => {
  await expect(runBackendAgreement({ ...sides({}), cases: ['a'], ...more })).rejects.toThrow(cause)
})

const TEXT = 'my\u001b own\ntext'
const SHOWN = '"my\\u001b own\\ntext"'
const vectors = (row: (text: string) => number[]) => ({
  embed: (texts: string[]) => ({ dims: [texts.length, 2], data: texts.flatMap(row) }),
})
const span = { label: 'PER', start: 0, end: 2 }
const box = { label: 'cat', score: 0.9, box: { xmin: 0, ymin: 0, xmax: 9, ymax: 9 } }
const many = <T>(one: T) => Array.from({ length: 30 }, () => one)
const media = (extension: string) =>
  scratch(Object.fromEntries(many(0).map((_, at) => [`clip${at}.${extension}`, 'x'])))
const classifying = (candidate: any) => ({
  ...sides({ ...first, vision: true }, { classify: candidate, vision: true }),
  options: ['a', 'b'],
})
const refuse = () => {
  throw new DoesNotFitError('200 tokens do not fit in 128')
}

test.for<[string, () => any, string]>([
  [
    'classify',
    () => ({ ...classifying(() => [0, 1]), cases: many({ text: TEXT, label: 'a' }), limits: { maxAccuracyDrop: 0 } }),
    SHOWN,
  ],
  ['a broken candidate', () => ({ ...classifying(() => [NaN, 1]), cases: many(TEXT) }), SHOWN],
  ['images', () => ({ ...classifying(() => [0, 1]), cases: media('png') }), '"clip0.png"'],
  [
    'embed',
    () => ({
      task: 'embed',
      ...sides(
        vectors(() => [1, 0]),
        vectors(() => [0, 1]),
      ),
      cases: many(TEXT),
    }),
    SHOWN,
  ],
  [
    'rank',
    () => ({
      task: 'rank',
      ...sides({ rank: () => [1, 0] }, { rank: () => [0, 1] }),
      cases: many({ query: TEXT, documents: ['a', 'b'] }),
    }),
    SHOWN,
  ],
  ['tag', () => ({ task: 'tag', ...sides({ tag: () => [span] }, { tag: () => [] }), cases: many(TEXT) }), SHOWN],
  [
    'detect',
    () => ({ task: 'detect', ...sides({ detect: () => [box] }, { detect: () => [] }), cases: media('png') }),
    '"clip0.png"',
  ],
  [
    'transcribe',
    () => ({
      task: 'transcribe',
      ...sides({ transcribe: () => 'yes' }, { transcribe: () => 'no' }),
      cases: media('wav'),
    }),
    '"clip0.wav"',
  ],
])('each failure of %s shows its input in 25 lines, after a merge too', async ([, optionsOf, shown]) => {
  const result = await runBackendAgreement(optionsOf())
  expect(failures(result)).not.toEqual([])
  for (const message of failures(result)) {
    expect(message).toContain(shown)
    expect(message.split('\n').length).toBeLessThanOrEqual(25)
  }
  expect(result.cases[0].text).toBe(JSON.parse(shown))

  // Each part has its files in another folder.
  const parts = []
  for (const shard of ['1/2', '2/2']) {
    vi.stubEnv('MODEL_GATES_SHARD', shard)
    parts.push(await runBackendAgreement(optionsOf()))
  }
  expect(failures(joinParts(parts))).toEqual(failures(result))
})

test("a search shows its query, from a file with the documents' columns", async () => {
  const folder = scratch({ 'docs.csv': 'body\nleft\nright', 'asked.csv': 'body\nwhich way' })
  const embed = (query: number[]) => vectors((text) => (text === 'left' ? [1, 0] : text === 'right' ? [0, 1] : query))
  const result = await runBackendAgreement({
    task: 'embed',
    ...sides(embed([0.8, 0.6]), embed([0.6, 0.8])),
    cases: join(folder, 'docs.csv'),
    queries: join(folder, 'asked.csv'),
    columns: { state: 'body' },
    k: 1,
  })
  for (const message of failures(result)) expect(message).toMatch(/queries\/0 .*"which way"/)
  expect(result.pass).toBe(false)
})

test('a text goes only with its own id', () => {
  const long = 's'.repeat(70)
  const rows = [
    ...[1, 12].map((index) => ({ suite: 'a b', index, text: `text ${index}` })),
    ...[1, 2].map((index) => ({ suite: long, index, text: 'either' })),
  ]
  const cut = `  ${long.slice(0, 39)}…  x`
  expect(withTexts(`worst is a b/1, not a b/123\n\n  case   error\n  a b/12 0.5\n\n${cut}`, rows)).toBe(
    `worst is a b/1, not a b/123\n\n  case   error  input\n  a b/12 0.5    "text 12"\n\n${cut}\n\n  a b/1 is "text 1"`,
  )
})

test('a skip names the option and the flag that lift it', async () => {
  const skip = async (more: any) => failures(await runBackendAgreement({ cases: ['a'], ...more }))[0]
  expect(await skip({ ...classifying(first.classify), maxOptions: 1 })).toContain('maxOptions (--max-options)')
  expect(await skip(classifying(refuse))).toMatch(/contextSize \(--length\).*truncate: true \(--truncate\)/)
})
