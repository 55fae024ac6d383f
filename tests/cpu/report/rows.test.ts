import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { formatFigure, formatLimit } from '../../../src/base/figures.ts'
import { tableOf } from '../../../src/base/view.ts'
import { gateOutput } from '../../../src/cli/gate-output.ts'
import {
  compareChoice,
  compareProbability,
  compareTensors,
  runBackendAgreement,
  type Verdict,
} from '../../../src/core.ts'
import { GATES } from '../../../src/gates/index.ts'
import { againstBase } from '../../../src/report/compare/index.ts'
import { markdownSection } from '../../../src/report/markdown-text.ts'
import { markdownSummary } from '../../../src/report/markdown.ts'
import { readReport } from '../../../src/report/read.ts'
import type { GateFacts } from '../../../src/report/report.ts'
import { rowText } from '../../../src/report/row-text.ts'
import { rowOf } from '../../../src/report/row.ts'
import { terminalRow, terminalSummary } from '../../../src/report/terminal.ts'
import { sectionsOf } from '../../../src/report/views.ts'
import { writeJson } from '../../../src/report/write.ts'
import { scratch } from '../../support/project.ts'
import { QUESTIONS, toyChat } from '../../support/toy-chat.ts'
import { matcherGate } from './every-gate.ts'
import { everyTask } from './every-task.ts'
import { reportOf, schemaErrors, suite } from './support.ts'

const folder = mkdtempSync(join(tmpdir(), 'model-gates-'))
const [green, red] = [await everyTask(false, folder), await everyTask(true, folder)]
rmSync(folder, { recursive: true })

const named = (gates: GateFacts[], name: string) => gates.find((gate) => gate.name === name)!
const line = (gate: GateFacts) => terminalRow(rowText(gate))
const firstLines = (gate: GateFacts) => gate.failures.map(({ message }) => message.split('\n')[0]).join('\n')
const calling = (...verdicts: Verdict[]) => ({
  ...matcherGate('calls', verdicts[0]),
  matchers: verdicts.flatMap((verdict) => matcherGate('', verdict).matchers),
})

test('a row has the two models, how much was checked, and each figure beside its limit', () => {
  expect(line(named(green, 'texts'))).toBe(
    'Q8_0.gguf against F16.gguf | 210 positions | flip rate 0.0381 of 0.09 | mean KL 0.000535 of 0.008',
  )
  expect(line(named(red, 'tag'))).toBe(
    "model_int8.onnx against model.onnx | 60 cases | ✗ F1 0.9415, needs 0.98 | one label's loss 0.0564 of 0.2",
  )
  expect(line(named(red, 'contract'))).toMatch(/^my backend \| \d+ checks \| failed: classify: results are finite/)
  expect(schemaErrors(reportOf([...green, ...red]))).toEqual([])
})

describe.for(green.map(({ name }) => name).filter((name) => name !== 'contract'))('%s', (name) => {
  test('is green with no figure broken, and red with the broken limit named in a first line', () => {
    const [before, after] = [named(green, name), named(red, name)]
    expect(before.failures).toEqual([])
    expect(rowText(before)).toMatchObject({ checked: expect.stringMatching(/^\d/), remark: '' })
    expect(rowText(before).figures.length).toBeGreaterThan(0)
    expect(rowText(before).figures.filter(({ broke, limit }) => broke || typeof limit !== 'number')).toEqual([])

    const broken = rowText(after).figures.filter(({ broke }) => broke)
    expect(broken.length).toBeGreaterThan(0)
    for (const figure of broken) expect(firstLines(after)).toContain(figure.name)
  })

  test('plots only what was judged, as its row prints it, and with its limit', async () => {
    for (const gate of [named(green, name), named(red, name)]) {
      const keys = rowText(gate).figures.map((one) => [
        `limit ${formatLimit(one.limit as number, one.name)}`,
        `${one.label} ${formatFigure(one)}`,
      ])
      const plots = (await sectionsOf(gate)).flatMap((section) => (section.type === 'plots' ? section.plots : []))
      for (const plot of plots.filter((one) => one.type === 'errors'))
        expect(keys).toContainEqual(plot.levels.map(({ label }) => label))
    }
  })

  test("has the same figures in an earlier release's report, which has no `judged`", () => {
    const gate = named(red, name)
    const earlier = rowOf(JSON.parse(JSON.stringify(gate, (key, value) => (key === 'judged' ? undefined : value))))
    const [{ name: limit, value }] = rowOf(gate).figures.filter(({ broke }) => broke)
    expect(earlier.figures).toContainEqual(expect.objectContaining({ name: limit, value: expect.closeTo(value!, 6) }))
    expect(earlier.checked).toEqual(rowOf(gate).checked)
  })
})

test("the first release's verdicts, which have no `measured`, give rows too", async () => {
  const { gates } = await readReport(join(import.meta.dirname, 'data', 'report-v1.json'))
  expect(gates.map(line)).toEqual([
    'toAgreeOnChoice | 1 choice | ✗ flip rate 1 of 0',
    '1 check',
    'skipped: needs a GPU',
  ])
})

test('forced text plots its KL, and never calls a position a case', async () => {
  const gate = named(red, 'texts')
  const sections = await sectionsOf(gate)
  expect(sections).toContainEqual({ type: 'plots', plots: [expect.objectContaining({ title: "Each position's KL" })] })
  expect(firstLines(gate)).toBe(
    '88 of 210 positions flipped: flip rate 0.42 exceeds 0.09 (maxFlipRate)\nmean KL 0.404 exceeds 0.008 (maxMeanKl) over 210 positions',
  )
  expect(JSON.stringify([gate.failures, sections])).not.toMatch(/\bcases?\b/i)
})

test("a rank gate plots the relative error that its presets judge, with its worst query at the row's figure", async () => {
  const gate = named(red, 'rank')
  const { value } = rowOf(gate).figures.find(({ name }) => name === 'maxRelativeError')!
  const plots = (await sectionsOf(gate)).flatMap((section) => (section.type === 'plots' ? section.plots : []))
  expect(plots).toContainEqual(
    expect.objectContaining({
      title: "Each query's relative score error",
      limit: 0.12,
      errors: expect.arrayContaining([value]),
    }),
  )
  expect(firstLines(named(red, 'run'))).toContain('in the worst output, NMSE 0.998 exceeds 0.002')
})

test('rows come first, then the base, the notes and the failures', async () => {
  const base = scratch()
  await writeJson(reportOf([named(green, 'texts')]), base)
  const report = reportOf([named(red, 'texts')])
  report.comparison = await againstBase(base, report, scratch())
  expect(terminalSummary(report).join('\n')).toMatch(
    /^Model gates.*\n {2}✗ texts: Q8_0.*\n {2}Against the base: 1 regression[^]*! note[^]*✗ failed/,
  )
  expect(await markdownSummary(report)).toMatch(
    /\| ❌ failed \| `texts` .*\*\*mean KL 0.404 of 0.008\*\* \|\n\n### Against the base[^]*### Notes[^]*### Failed gates[^]*<details>[^]*```text/,
  )
})

test("a command's summary leads with the same row", () => {
  for (const gate of red.filter(({ result }) => result))
    expect(gateOutput(gate.result!, GATES[gate.result!.gate]).summary.split('\n')[0]).toBe(line(gate))
})

test("the contract's checks that do not apply take one line", async () => {
  const markdown = await markdownSummary(reportOf([named(red, 'contract')]))
  expect(markdown.match(/.*the backend has no.*/g)).toEqual([
    expect.stringMatching(/\d\d checks do not apply: .*embed, rank/),
  ])
  const terminal = terminalSummary(reportOf([named(red, 'contract')]))
  expect(terminal.filter((text) => text.includes('the backend has no'))).toEqual([
    expect.stringMatching(/\d\d checks do not apply/),
  ])
})

test('a figure that broke never prints as its limit, and one that held never prints beyond it', () => {
  expect(line(calling(compareProbability([0.5200001], [0.5])))).toContain('✗ largest error 0.0201 of 0.02')
  const held = compareProbability(Float32Array.of(0.32), Float32Array.of(0.3), 0.02)
  const hair = compareProbability(Float32Array.of(0.62), Float32Array.of(0.64), 0.02)
  const over = compareProbability(Float32Array.of(0.6), Float32Array.of(0.58), 0.02)
  expect(over.measured.maxError).toBeGreaterThan(0.02)
  expect(line(calling(held, hair, over))).toBe('toPlant | 3 cases | largest error 0.02 of 0.02')
  expect(over.message).toContain('largest error 0.02,')
})

test("a test's calls share their worst figure under each limit, and a default that depends on the type is shown", () => {
  const calls = [0.51, 0.515].map((value) => compareProbability([value], [0.5]))
  expect(line(calling(...calls, compareProbability([0.6], [0.5], 0.2)))).toBe(
    'toPlant | 3 cases | largest error 0.015 of 0.02 | largest error (limit 2) 0.1 of 0.2',
  )
  expect(line(calling(compareTensors(Float32Array.of(1), Float32Array.of(1))))).toContain('atol needed 0 of 1e-5')
  expect(line(calling(compareProbability([NaN], [0.5])))).toBe('toPlant | could not be compared')
})

test('a limit that can hardly fail is noted, and advice to raise tieMargin is warned of', async () => {
  expect(compareProbability([0.5], [0.5], 0.9).notes).toEqual(['maxError 0.9 is so wide that it can hardly fail'])
  expect(compareProbability([0.5], [0.5], 0.2).notes).toEqual([])
  expect(compareChoice([0.7, 0.3], [0.7, 0.3], { tieMargin: 0.6 }).notes).toEqual([
    expect.stringMatching(/^tieMargin 0.6 is so wide/),
  ])
  expect(compareChoice([0.4, 0.6], [0.7, 0.3]).message).toMatch(/lets a bug through.*\n.*tieMargin 0.4$/)
  const side = (name: string) => ({
    name,
    open: () => ({ classify: ({ state }) => (state === 'a' ? [0.7, 0.3] : [0.2, 0.8]) }),
  })
  const cases = ['a', 'b'].map((state) => ({ state, options: ['x', 'y'], expected: 'x' }))
  const { notes } = await runBackendAgreement({
    reference: side('one'),
    candidate: side('two'),
    cases,
    maxSkipRate: 0.9,
    limits: { maxAccuracyDrop: 0.6 },
  })
  expect(notes.filter((note) => note.includes('so wide'))).toEqual([
    'maxSkipRate 0.9 is so wide that it can hardly fail',
    'maxAccuracyDrop 0.6 is so wide that it can hardly fail',
  ])
})

test('a chat failure on the default limits is not advised the preset that those are', async () => {
  const result = await runBackendAgreement({
    task: 'chat',
    reference: toyChat(),
    candidate: toyChat({ scale: 0.6 }),
    cases: QUESTIONS,
  })
  const [{ message }] = suite('chat', result).failures
  expect(message).toContain("preset: '8-bit'")
  expect(message).not.toContain("preset: 'port'")
})

test.for([
  '@team',
  '#12',
  'GH-12',
  'www.example.com',
  'a@b.co',
  'https://x.y',
  'owner/repo',
  'deadbeef1',
  ':tada:',
  '*a*',
  '_a_',
  '[a](b)',
  '<b>',
  '&lt;',
  '$x$',
  '~a~',
])('in a Markdown table, %s stays text', (text) => {
  const markdown = markdownSection(tableOf(text, [text, 'plain'], [[text, '0.00123']], 1) || expect.fail()).join('\n')
  expect(markdown.split('\n')).toEqual([
    `**\`${text}\`**`,
    `| \`${text}\` | plain |`,
    '| --- | --: |',
    `| \`${text}\` | 0.00123 |`,
  ])
})
