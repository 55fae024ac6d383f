import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { approved, defineBackend, runBackendAgreement } from '../../../../src/core.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { withBehind } from '../../../../src/kinds/distribution/behind.ts'
import { failures } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

const TEXTS = ['Ada met Alan', 'Grace wrote a compiler', 'a card was charged twice']
const wave = (seed: number, length: number) => Float32Array.from({ length }, (_, at) => Math.sin(seed * (at + 1)))

/** Every output depends on its input, and on `weight`. */
const model = (weight: number) => ({
  labels: ['a', 'b'],
  inputPorts: [{ name: 'ids', type: 'int64', shape: ['batch', 4] }],
  // Only the scores behind the row show the weight.
  classify: ({ state }) =>
    withBehind([1 / state.length, 1 - 1 / state.length], { scores: { a: 0.4 / weight, b: 0.8 / weight } }),
  embed: (texts, role) => ({
    data: texts.flatMap((text) => [...wave(text.length * (role === 'query' ? weight : 1), 16)]),
    dims: [texts.length, 16],
  }),
  inputTokens: (input) => ({ sequences: [[JSON.stringify(input).length]], cut: false, vocabulary: 999 }),
  rank: ({ documents }) => documents.map((text) => Math.sin(weight * text.length)),
  tag: (text) => [{ label: 'NAME', start: 0, end: text.indexOf(' ') + weight }],
  detect: (image) => [
    { label: 'box', score: 0.9, box: { xmin: 0, ymin: 0, xmax: statSync(image).size, ymax: 9 * weight } },
  ],
  transcribe: (path) => `${readFileSync(path, 'utf8')} ${weight}`,
  tokenize: (text) => Array.from(text, (letter: string) => letter.charCodeAt(0)),
  detokenize: (tokens) => String.fromCharCode(...tokens),
  scoreTokens: (tokens) => tokens.map((token) => wave(token * weight, 2000).map((logit) => 9 * logit)),
  run({ ids }) {
    const numbers = Array.from(ids.data, Number)
    if (numbers.some((id) => id >= 300)) throw new Error('an id is out of range')
    return { out: { data: wave(weight * numbers.reduce((a, b) => a + b, 1), 9000), dims: [9000] } }
  },
})

const forced = { texts: TEXTS, limits: { maxMeanKl: 0.001 } }
const GATES = {
  classify: () => ({ cases: TEXTS }),
  texts: () => forced,
  topTokens: () => ({ ...forced, topTokens: 16 }),
  embed: () => ({ task: 'embed', cases: TEXTS, queries: ['who wrote it', 'a charge'], k: 1, batchSize: 2 }),
  rank: () => ({ task: 'rank', cases: [TEXTS, TEXTS.slice(1)].map((documents) => ({ query: 'who', documents })) }),
  tag: () => ({ task: 'tag', cases: TEXTS }),
  detect: () => ({
    task: 'detect',
    cases: scratch({ 'a.png': solidPng(8, 8, [1, 2, 3]), 'b.png': solidPng(99, 99, [3, 2, 1]) }),
  }),
  transcribe: () => ({ task: 'transcribe', cases: scratch({ 'a.wav': 'RIFF one', 'b.wav': 'RIFF two' }) }),
  run: () => ({ task: 'run' }),
}

function setUp(name: keyof typeof GATES) {
  const folder = scratch()
  const path = join(folder, 'answers.jsonl')
  // The cases are made again for each run, so that files are in another folder, as on another machine.
  const gate = (weight: number, update = false) =>
    runBackendAgreement({
      reference: approved(path, { update }),
      candidate: defineBackend({ name: 'mine', open: () => model(weight) as any }),
      ...(GATES[name]() as object),
    })
  return { folder, path, gate }
}

test.for(Object.keys(GATES) as (keyof typeof GATES)[])('%s is held to what was approved', async (name) => {
  const { gate, path } = setUp(name)
  expect(failures(await gate(1, true))).toEqual([])
  const text = readFileSync(path, 'utf8')
  const same = await gate(1)
  expect([same.pass, failures(same)]).toEqual([true, []])
  expect(failures(await gate(2))[0]!.message).toContain('Approved answers:')
  await gate(1, true)
  expect(readFileSync(path, 'utf8')).toBe(text)

  await gate(2, true)
  expect([(await gate(2)).pass, (await gate(1)).pass]).toEqual([true, false])
})

test('a large answer has a file of its own, which goes when it is replaced, and is missed when it is lost', async () => {
  const { gate, path, folder } = setUp('texts')
  const files = () => readdirSync(`${path}.data`)
  await gate(1, true)
  const before = files()
  await gate(2, true)
  expect([files().length, files().filter((name) => before.includes(name))]).toEqual([TEXTS.length, []])
  expect(readdirSync(folder)).toEqual(['answers.jsonl', 'answers.jsonl.data'])
  rmSync(`${path}.data`, { recursive: true })
  await expect(gate(2)).rejects.toThrow(/answers.jsonl.data lacks \w+, the answer to scoreTokens/)
})

test('top tokens keep only those, also from a model that gives whole rows', async () => {
  const [tops, whole] = [setUp('topTokens'), setUp('texts')]
  const bytes = ({ path }) =>
    readdirSync(`${path}.data`).reduce((sum, name) => sum + statSync(join(`${path}.data`, name)).size, 0)
  await Promise.all([tops.gate(1, true), whole.gate(1, true)])
  expect(bytes(tops)).toBeLessThan(bytes(whole) / 50)
})
