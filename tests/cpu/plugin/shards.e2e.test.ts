import { copyFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli, runVitest, scratch } from '../../support/project.ts'
import { gatesProject, RELEASE, reportIn, withoutTimings } from './support.ts'

const FILES = {
  'a.test.ts': `
describeFake('healthy', { check: () => pass({ figures: [NaN, -Infinity, new Float32Array([0.5]), new Map([['k', 1]])] }) })
test('matcher', () => expect(good).toBeWithinProbability(good))`,
  'b.test.ts': `
describeFake('red', { check: () => fail() })
test.skip('skipped', () => expect(good).toAgreeOnChoice(good))`,
}

test('shards merge to the verdict and the report of one run, and only when all are there', async () => {
  const folder = gatesProject(FILES, `{ require: ['healthy'] }`)
  const blob = (name: string | number) => join(folder, 'blobs', `${name}.json`)
  expect((await runVitest(folder, [], RELEASE)).code).toBe(1)
  const whole = reportIn(folder)
  rmSync(join(folder, 'model-gates-report'), { recursive: true })

  const codes: (number | null)[] = []
  for (const index of [1, 2]) {
    const args = [`--shard=${index}/2`, '--reporter=blob', `--outputFile=${blob(index)}`]
    codes.push((await runVitest(folder, args, RELEASE)).code)
    // A required gate may be in the other shard.
    expect(reportIn(folder, `model-gates-report/shard-${index}-of-2`).findings).toEqual([])
  }
  expect(codes.toSorted((a, b) => a! - b!)).toEqual([0, 1])

  // The shards ran in release mode, so the merge does too.
  expect((await runVitest(folder, ['--merge-reports=blobs'])).code).toBe(1)
  const merged = reportIn(folder)
  expect(withoutTimings(merged)).toEqual(withoutTimings(whole))
  expect(merged.gates[0]!.result!.checks[0]).toMatchObject({ figures: ['NaN', '-Infinity', [0.5], { k: 1 }] })

  const [healthy, red] = [codes.indexOf(0) + 1, codes.indexOf(1) + 1]
  rmSync(blob(red))
  const missing = await runVitest(folder, ['--merge-reports=blobs'])
  expect(missing.code).toBe(1)
  expect(missing.output).toContain(`shard ${red} of 2 is missing`)

  copyFileSync(blob(healthy), blob('copy'))
  const repeated = await runVitest(folder, ['--merge-reports=blobs'])
  expect(repeated.code).toBe(1)
  expect(repeated.output).toContain('a.test.ts is in more than one blob')
})

test.for([
  ['a healthy release', '', 0],
  ['a blocked release', '.skip', 1],
] as const)('%s merges at another path than either shard ran at', async ([, skip, code]) => {
  const files = {
    'a.test.ts': `describeFake('healthy')`,
    'deep/b.test.ts': `test${skip}('matcher', () => expect(good).toAgreeOnChoice(good))`,
    'deep/__baselines__/gone.test.ts/old.baseline.json': '',
  }
  // With passWithNoTests, a merge that lost its files would be green.
  let folder = gatesProject(files, '', `{ passWithNoTests: ${code === 1} }`)
  await runVitest(folder, [], RELEASE)
  const whole = reportIn(folder)
  expect(whole.notices).toEqual([expect.stringContaining('no test uses this baseline')])
  for (const index of [1, 2]) {
    await runVitest(folder, [`--shard=${index}/2`, '--reporter=blob', `--outputFile=blobs/${index}.json`], RELEASE)
    rmSync(join(folder, 'model-gates-report'), { recursive: true })
    renameSync(folder, (folder = join(scratch(), 'moved')))
  }
  const merge = await runVitest(folder, ['--merge-reports=blobs'])
  expect(merge.code, merge.output).toBe(code)
  expect(merge.output).not.toContain('No test files found')
  expect(withoutTimings(reportIn(folder))).toEqual(withoutTimings(whole))
})

test('a required gate is looked for at the merge, and a shard with no file is not missing', async () => {
  const folder = gatesProject({ 'a.test.ts': `describeFake('healthy')` }, `{ require: ['absent'] }`)
  for (const index of [1, 2]) {
    const args = [`--shard=${index}/2`, '--passWithNoTests', '--reporter=blob', `--outputFile=blobs/${index}.json`]
    const shard = await runVitest(folder, args, RELEASE)
    expect(shard.code, shard.output).toBe(0)
    expect(shard.output).toContain(`No verdict until the merge: shard ${index} of 2`)
  }
  expect((await runVitest(folder, ['--merge-reports=blobs'])).code).toBe(1)
  expect(reportIn(folder)).toMatchObject({ errors: [], findings: [{ kind: 'required' }] })
})

test("one gate's parts merge to the report of one run", async () => {
  // One flip in ten is too many, though the part without it has none.
  const source = `
import { describeBackendAgreement } from './node_modules/vitest-model-gates/dist/suites/index.js'
const side = (name, flipped) => ({ name, open: () => ({ classify: ({ state }) => (state === flipped ? bad : good) }) })
const cases = Array.from({ length: 10 }, (_, index) => ({ suite: 's', index, state: 'case ' + index, options: ['a', 'b'] }))
for (const maxFlipRate of [0.05, 0.1]) {
  const limits = { maxFlipRate, maxError: false }
  describeBackendAgreement('at ' + maxFlipRate, { reference: side('a'), candidate: side('b', 'case 3'), cases, limits })
}
test('matcher', () => expect(good).toAgreeOnChoice(good))`
  const folder = gatesProject({ 'a.test.ts': source }, `{ require: ['at 0.1'] }`)
  expect((await runVitest(folder, [], RELEASE)).code).toBe(1)
  const whole = reportIn(folder)
  expect(whole.gates.map(({ status }) => status)).toEqual(['failed', 'passed', 'passed'])

  for (const index of [1, 2]) {
    const part = await runVitest(folder, [], { ...RELEASE, MODEL_GATES_SHARD: `${index}/2` })
    expect(part.code, part.output).toBe(0)
    expect(reportIn(folder, `model-gates-report/part-${index}-of-2`).verdict).toBe('partial')
  }
  rmSync(join(folder, 'model-gates-report', 'report.json'))
  expect((await runCli(['merge', 'model-gates-report'], { cwd: folder })).code).toBe(1)
  expect(withoutTimings(reportIn(folder))).toEqual(withoutTimings(whole))
})

test('a shard that a filter left no file is not missing', async () => {
  const folder = gatesProject({ 'one.test.ts': `describeFake('one')`, 'other.test.ts': `describeFake('other')` })
  for (const index of [1, 2]) {
    const args = [
      'one',
      `--shard=${index}/2`,
      '--passWithNoTests',
      '--reporter=blob',
      `--outputFile=blobs/${index}.json`,
    ]
    await runVitest(folder, args, RELEASE)
  }
  const merge = await runVitest(folder, ['--merge-reports=blobs'])
  expect(merge.code, merge.output).toBe(0)
})

test('a shard that ran none of its files is missing, though it left a blob', async () => {
  const files = { 'a.test.ts': `describeFake('one')`, 'b.test.ts': `describeFake('two')` }
  const folder = gatesProject(files, '', `{ globalSetup: 'server.js' }`)
  writeFileSync(
    join(folder, 'server.js'),
    `export default () => { if (process.env.DOWN) throw new Error('no server') }`,
  )
  for (const index of [1, 2]) {
    const args = [`--shard=${index}/2`, '--reporter=blob', `--outputFile=blobs/${index}.json`]
    await runVitest(folder, args, { ...RELEASE, ...(index === 2 && { DOWN: '1' }) })
  }
  const merge = await runVitest(folder, ['--merge-reports=blobs'])
  expect(merge.output).toContain('shard 2 of 2 is missing')
  expect(merge.code).toBe(1)
})

test.for([
  ['of other lengths', [[], ['--exclude=a.test.ts']]],
  ['of one length', [['--exclude=b.test.ts'], ['--exclude=a.test.ts']]],
] as const)('shards that split other lists of files, %s, do not merge with a file lost', async ([, filters]) => {
  const folder = gatesProject(
    Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.test.ts`, `describeFake('${name}')`])),
  )
  for (const index of [1, 2]) {
    const args = [`--shard=${index}/2`, '--reporter=blob', `--outputFile=blobs/${index}.json`]
    await runVitest(folder, [...args, ...filters[index - 1]], RELEASE)
  }
  const merge = await runVitest(folder, ['--merge-reports=blobs'])
  expect(merge.output).toContain('only 3 of 4 test files ran')
  expect(merge.code).toBe(1)
})
