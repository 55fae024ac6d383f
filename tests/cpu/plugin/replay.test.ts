import { expect, test } from 'vitest'
import type { TestModule } from 'vitest/node'
import { replayCommand } from '../../../src/plugin/replay.ts'

function moduleIn(root: string, configFile: string, env = {}): TestModule {
  const project = { name: 'gpu', vitest: { config: { root }, vite: { config: { configFile } } } }
  return { project, relativeModuleId: 'tests/a b.test.ts', meta: () => ({ modelGatesRun: { env } }) } as never
}

test.for([
  [
    'linux',
    `GPU_TEST=1 npx vitest run 'tests/a b.test.ts' --root app --config ci/gates.ts --project gpu -t 'it'\\''s ‘int8’'`,
  ],
  [
    'win32',
    `$env:GPU_TEST='1'; npx vitest run 'tests/a b.test.ts' --root app --config ci/gates.ts --project gpu -t 'it''s ‘‘int8’’'`,
  ],
])('the command for %s', ([platform, command], { skip }) => {
  skip(process.platform === 'win32' && platform !== 'win32', 'the working folder is not a POSIX path')
  const module = moduleIn(`${process.cwd()}/app`, `${process.cwd()}/app/ci/gates.ts`, { GPU_TEST: '1' })
  expect(replayCommand(module, "it's ‘int8’", platform)).toBe(command)
})

test.for(['-a & b | c > d', '%PATH% ^ "x" !y!', '(a.b)[c]$\\', '10', '1e3', 'two\nlines'])(
  'on Windows, %j is matched by a pattern that cmd.exe leaves alone',
  (name) => {
    const pattern = / -t '(.*)'$/.exec(replayCommand(moduleIn('.', 'vite.config.ts'), name, 'win32'))![1]
    expect(pattern).not.toMatch(/[&|<>^%!"()\n]|^-|\\$/)
    expect(Number(pattern)).toBeNaN()
    expect(name).toMatch(new RegExp(`^${pattern}$`))
  },
)
