import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { BaseComparison } from '../../../../src/report/compare/comparison.ts'
import { project, ROOT, runCli, runVitest } from '../../../support/project.ts'
import { reportIn } from '../../plugin/support.ts'
import { GATES_FILE } from './gates-file.ts'

// Written by the first release, from GATES_FILE.
const FIRST_RELEASE = join(import.meta.dirname, 'data', 'first-release.json')

const BASELINE = `
test('baseline', async () => {
  await expect([0.7, 0.3]).toMatchModelBaseline('routing', { kind: 'distribution' })
})`

const said = ({ changes }: BaseComparison, wanted: string) =>
  changes.filter(({ weight }) => weight === wanted).map(({ gate, message }) => `${gate}: ${message.split(':')[0]}`)

/** The members of a value that its schema does not name. Verdicts and what is within a gate's figures are free. */
function undescribed(report: object): string[] {
  const root = JSON.parse(readFileSync(join(ROOT, 'report.schema.json'), 'utf8'))
  const forms = (schema: any, value: any): any[] =>
    schema.$ref
      ? forms(root.definitions[schema.$ref.split('/').at(-1)], value)
      : schema.if
        ? forms(schema.if.properties.gate.const === value.gate ? schema.then : {}, value)
        : [schema, ...(schema.oneOf ?? schema.allOf ?? []).flatMap((one) => forms(one, value))]
  function visit(schema: any, value: any, path: string): string[] {
    if (typeof value !== 'object' || value === null || path.endsWith('.verdict')) return []
    const all = forms(schema, value)
    if (!all.some((one) => one.properties ?? one.items ?? one.additionalProperties)) return []
    return Object.entries(value).flatMap(([name, member]) => {
      const own = all.map((one) => one.properties?.[name] ?? one.items ?? one.additionalProperties).find(Boolean)
      return own ? visit(own, member, `${path}.${name}`) : name
    })
  }
  return visit(root, report, '')
}

test('a pull request that weakens every gate stays green, and is shown up in a run, a merge and the command', async () => {
  const cwd = project({ 'gates.test.js': GATES_FILE + BASELINE })
  expect((await runVitest(cwd, ['-u'])).code).toBe(0)
  cpSync(join(cwd, 'model-gates-report'), join(cwd, 'base'), { recursive: true })
  const baseline = join(cwd, '__baselines__', 'gates.test.js', 'routing.json')
  writeFileSync(baseline, readFileSync(baseline, 'utf8').replace('0.7', '0.71').replace('0.3', '0.29'))

  const env = { WEAK: '1', MODEL_GATES_BASE: 'base' }
  const whole = await runVitest(cwd, [], env)
  const report = reportIn(cwd)
  const comparison = report.comparison!
  expect(whole.code).toBe(0)
  expect(said(comparison, 'regression')).toEqual([
    'contract: it passed, and is gone',
    'tensors: it passed, and now fails while its test is let pass',
    'choice: it passed, and now does not run',
  ])
  const weakened = said(comparison, 'weakening')
  expect(weakened).toEqual(
    expect.arrayContaining([
      'agreement: maxError was loosened from 0.01 to 0.4',
      'agreement: maxSkipRate was loosened from 0.5 to 0.9',
      'agreement: 1 of 4 cases removed',
      'agreement: 1 of 4 cases relabelled',
      'cache: maxError for noul, choice, score was loosened from 0.03 to 0.2',
      'codec: minRatio for gzip6 was 0.5, and is now turned off',
      'recall: minRecall for dense_full_kv was loosened from 0.9 to 0.5',
      'probabilities: toBeWithinProbability',
      'baseline: 1 reference file rewritten',
    ]),
  )
  expect(comparison.figures).toContainEqual({
    gate: 'agreement',
    name: 'maxError',
    base: { value: expect.closeTo(0.004), limit: 0.01, broke: false },
    now: { value: expect.closeTo(0.301), limit: 0.4, broke: false },
  })
  const written = ['summary.md', 'index.html'].map((name) =>
    readFileSync(join(cwd, 'model-gates-report', name), 'utf8'),
  )
  for (const text of [whole.output, ...written]) expect(text).toMatch(/3 regressions[^]*maxError was loosened/)
  expect(undescribed(report)).toEqual(['gzip6'])

  const command = await runCli(['compare', 'base', 'model-gates-report'], { cwd })
  expect([command.code, JSON.parse(command.stdout)]).toEqual([1, { format_version: 1, pass: false, ...comparison }])
  expect(command.stderr).toContain('Passed in the base and not now: contract, tensors, choice')

  const first = JSON.parse((await runCli(['compare', FIRST_RELEASE], { cwd })).stdout)
  expect(said(first, 'regression')).toEqual(said(comparison, 'regression'))
  expect(said(first, 'weakening')).toEqual(
    weakened.filter((one) => !/maxSkipRate|maxSplitRate|minRatio|^baseline/.test(one)),
  )
  const same = await runCli(['compare', FIRST_RELEASE, 'base'], { cwd })
  expect([same.code, said(JSON.parse(same.stdout), 'weakening')]).toEqual([0, []])
  expect(same.stderr.match(/an earlier release wrote/g)).toHaveLength(8)

  for (const part of ['1/2', '2/2']) {
    const { output } = await runVitest(cwd, [], { ...env, MODEL_GATES_SHARD: part })
    expect(output).toContain('A part is not compared with the base')
  }
  expect((await runCli(['compare', 'base'], { cwd })).code).toBe(2)
  expect((await runCli(['merge'], { cwd, env })).code).toBe(0)
  expect(reportIn(cwd).comparison).toEqual(comparison)
})

test('a run from which every gate is gone is compared, also after --merge-reports and in its own folder', async () => {
  const cwd = project({
    'a.test.js': `import { expect, test } from 'vitest'
test('gate', () => expect([0.7, 0.3]).toBeWithinProbability([0.7, 0.3]))`,
  })
  await runVitest(cwd, ['--shard=1/1', '--reporter=blob'])
  await runVitest(cwd, ['--merge-reports'], { MODEL_GATES_BASE: 'missing' })
  const merged = reportIn(cwd)
  expect(said(merged.comparison!, 'unknown')).toEqual(['null: nothing was compared, since there is no base'])
  expect(merged.gates[0]).toMatchObject({ processors: [expect.any(String)], matcher_terms: [{ calls: 1 }] })

  writeFileSync(join(cwd, 'a.test.js'), `import { test } from 'vitest'\ntest('other', () => {})`)
  await runVitest(cwd, [], { MODEL_GATES_BASE: 'model-gates-report' })
  expect(said(reportIn(cwd).comparison!, 'regression')).toEqual(['gate: it passed, and is gone'])
  expect((await runCli(['compare', 'model-gates-report', 'model-gates-report'], { cwd })).code).toBe(2)
})

test("a test's model that is swapped is listed, and misuse is not taken for an earlier release", async () => {
  const cwd = project({
    'm.bin': 'sound',
    'a.test.js': `import { expect } from 'vitest'
import { test } from 'vitest-model-gates'
const backend = { name: 'toy', identity: () => ({ files: ['m.bin'] }), open: () => ({ classify: () => [0.7, 0.3] }) }
const row = [0.7, 0.3]
test('fixture', async ({ model }) => { await model(backend); expect([0.71, 0.29]).toBeWithinProbability(row) })
test('madeBy', () => expect(row).toMatchModelBaseline('a', { kind: 'distribution', madeBy: { model: 'm.bin' } }))
test('bare', () => expect([0.71, 0.29]).toBeWithinProbability(row))
test('misuse', () => expect([0.71, 0.29]).toBeWithinProbability(row, { unheardOf: 1 }))`,
  })
  await runVitest(cwd, ['-u'])
  writeFileSync(join(cwd, 'm.bin'), 'broken')
  await runVitest(cwd, [], { MODEL_GATES_BASE: 'model-gates-report' })
  const comparison = reportIn(cwd).comparison!
  // A baseline that was being written was held to no limit.
  expect(said(comparison, 'other').filter((one) => !one.endsWith('Baseline'))).toEqual([
    expect.stringMatching(/^fixture: in the test's model, the file was m.bin \(sha256 \w+\), and is now m.bin/),
    expect.stringMatching(/^madeBy: in the test's model, the file was m.bin/),
    'misuse: it failed in the base too',
  ])
  expect(said(comparison, 'unknown').slice(1)).toEqual([
    expect.stringMatching(/^bare: it names no model/),
    expect.stringMatching(/^misuse: a failure ends a test/),
  ])
  expect(undescribed(reportIn(cwd))).toEqual([])
})
