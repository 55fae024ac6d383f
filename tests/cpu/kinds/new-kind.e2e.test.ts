// Follows "Adding a kind" in docs/architecture.md, on a copy of the source.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ROOT, run, runVitest, scratch } from '../../support/project.ts'

const page = readFileSync(join(ROOT, 'docs', 'architecture.md'), 'utf8')
const files = (text: string) =>
  [...text.matchAll(/^```ts file=(\S+)\n([^]*?)^```/gm)].map(([, path, code]) => [path, code])
const lines = (text: string) =>
  [...text.matchAll(/^\| `(src\/\S+)` +\| `(export .*)` +\|$/gm)].map(([, path, line]) => [path, line])
const TSC = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc')

// Under node_modules, so that it finds this checkout's dependencies.
mkdirSync(join(ROOT, 'node_modules', '.cache'), { recursive: true })
const copy = mkdtempSync(join(ROOT, 'node_modules', '.cache', 'new-kind-'))
afterAll(() => rmSync(copy, { recursive: true, force: true }))

beforeAll(async () => {
  for (const name of ['src', 'python', 'package.json', 'tsconfig.json'])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true })
  for (const [path, code] of files(page)) {
    mkdirSync(dirname(join(copy, path)), { recursive: true })
    writeFileSync(join(copy, path), code)
  }
  for (const [path, line] of lines(page)) appendFileSync(join(copy, path), `${line}\n`)
  expect(await run(process.execPath, [TSC], { cwd: copy })).toMatchObject({ code: 0, output: '' })
})

function user(own: Record<string, string>): string {
  const folder = scratch({
    'package.json': '{ "type": "module" }',
    'vitest.config.ts':
      "import { modelGates } from 'vitest-model-gates/plugin'\nexport default { plugins: [modelGates()] }",
    ...own,
  })
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(copy, join(folder, 'node_modules', 'vitest-model-gates'), 'junction')
  for (const name of ['vitest', 'chai', '@types']) {
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), join(folder, 'node_modules', name), 'junction')
  }
  return folder
}

test('a kind is its folder, its matcher and four lines', () => {
  const kind = page.slice(page.indexOf('## Adding a kind'), page.indexOf('### And a task'))
  expect(
    files(kind)
      .map(([path]) => path)
      .filter((path) => path.startsWith('src')),
  ).toEqual(['src/kinds/amount/index.ts', 'src/matchers/to-agree-on-amount.ts'])
  expect(lines(kind)).toHaveLength(4)
})

test('it has a matcher, a function, a Chai form and a baseline, with their types', async () => {
  const folder = user({
    'a.test.ts': `import * as chai from 'chai'
import { expect, test } from 'vitest'
import { compareAmounts } from 'vitest-model-gates'
import plugin from 'vitest-model-gates/chai'

test('matcher', () => {
  expect({ rent: 900.25 }).toAgreeOnAmount({ rent: 900 })
  expect(compareAmounts([3, 9], [3, 7])).toMatchObject({ pass: false, measured: { maxGap: 2 } })
  // @ts-expect-error
  expect(() => expect(1).toAgreeOnAmount(1, { maxGp: 1 })).toThrow('Did you mean "maxGap"?')
})
test('red', () => expect({ rent: 902, food: 50 }).toAgreeOnAmount({ rent: 900, food: 50 }))
test('Chai', () => void chai.use(plugin).expect(5).to.agreeOnAmount(5.1).and.not.agreeOnAmount(5.1, { maxGap: 0 }))
test('baseline', () => expect(Number(process.env.AMOUNT)).toMatchModelBaseline('price', { kind: 'amount', maxGap: 1 }))`,
  })
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node', 'a.test.ts']
  expect(await run(process.execPath, [TSC, ...flags], { cwd: folder })).toMatchObject({ code: 0, output: '' })

  const first = await runVitest(folder, ['-u'], { AMOUNT: '10' })
  expect(first.output).toContain('1 failed | 3 passed')
  expect(first.output).toContain(
    [
      'toAgreeOnAmount: gap 2 exceeds 0.5 (maxGap) over 2 cases',
      '',
      '  case  reference  candidate',
      '  rent  900        902',
      '',
      '  Nearest limit that passes: maxGap 2',
    ].join('\n'),
  )
  const second = await runVitest(folder, ['-t', 'baseline'], { AMOUNT: '12' })
  expect(second.output).toContain('toMatchModelBaseline: gap 2 exceeds 1 (maxGap) over 1 case')
})

test('it passes the suite of every kind', async () => {
  const folder = scratch({
    'vitest.config.ts':
      "import { modelGates } from './src/plugin/index.ts'\nexport default { plugins: [modelGates()] }",
  })
  cpSync(join(ROOT, 'tests', 'cpu', 'kinds'), join(folder, 'tests', 'cpu', 'kinds'), { recursive: true })
  for (const name of ['src', 'tests', 'package.json']) cpSync(join(copy, name), join(folder, name), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction')
  const { code, output } = await runVitest(folder, ['every-kind', '-t', 'amount'])
  expect(output).toMatch(/Tests +[1-9]\d passed/)
  expect(code).toBe(0)
})

test('its task has a gate, planted faults, calibration, shards, flags and a plot', async () => {
  const folder = user({
    'gate.test.js': `import { writeFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { calibrate, defineBackend, describeBackendAgreement, runBackendAgreement } from 'vitest-model-gates'

const model = (off) => defineBackend({ name: 'off by ' + off, open: () => ({ generate: ({ prompt }) => ({ text: String(10 * prompt.length + off) }) }) })
const gate = { task: 'estimate', reference: model(0), cases: ['a', 'bcd', 'ef'].map((state) => ({ state })) }
describeBackendAgreement('far', { ...gate, candidate: model(3) })

test('faults, calibration and parts', async () => {
  const { limits } = await calibrate({ ...gate, candidates: [model(0.4)] })
  expect(limits).toEqual({ maxGap: 2.8 })
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const strength = async (limits) => (await runBackendAgreement({ ...gate, candidate: model(1), limits })).strength
  expect([(await strength(limits)).weak, (await strength({ maxGap: 30 })).weak]).toEqual([false, true])
  vi.unstubAllEnvs()
  expect((await runBackendAgreement({ ...gate, candidate: model(NaN) })).checks[1].message).toContain('is NaN, not an amount')
  await expect(runBackendAgreement({ ...gate, candidate: model(0), maxOptions: 2 })).rejects.toThrow('does not apply to the task estimate')
  for (const index of [1, 2]) {
    vi.stubEnv('MODEL_GATES_SHARD', index + '/2')
    writeFileSync(index + '.json', JSON.stringify(await runBackendAgreement({ ...gate, candidate: model(3) })))
  }
})`,
  })
  const { output } = await runVitest(folder)
  expect(output).toContain('1 failed | 2 passed')
  expect(output).toContain('far > agrees on the amount: gap 3 exceeds 0.5 (maxGap) over 3 cases')
  expect(readFileSync(join(folder, 'model-gates-report', 'index.html'), 'utf8')).toMatch(
    /gap <span><b>3<\/b> of 0.5[^]*<svg[^]*limit 0.5/,
  )

  const cli = (...args: string[]) =>
    run(process.execPath, [join(copy, 'dist', 'cli', 'bin.js'), ...args], { cwd: folder })
  const merged = await cli('merge', '1.json', '2.json')
  expect(JSON.parse(merged.stdout)).toMatchObject({
    pass: false,
    task: 'estimate',
    checked: 3,
    measured: { maxGap: 3 },
  })
  expect((await cli('agree', '--help')).stdout).toMatch(
    /--task NAME .*classify, detect, embed, estimate[^]*--max-gap X +The largest difference/,
  )
  const agree = ['agree', '--reference', 'a.gguf', '--candidate', 'b.gguf', '--manifest', 'cases.jsonl']
  expect((await cli(...agree, '--max-gap', '1')).stderr).toContain('--max-gap is a limit of another task')
})
