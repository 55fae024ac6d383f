import { expect, test } from 'vitest'
import { project, runVitest } from '../../../support/project.ts'

test('as a suite, one test is red; and a rung picked alone is red when it rests on a failure', async () => {
  const cwd = project({
    'mine.test.ts': `import { defineBackend, describeBackendContract } from 'vitest-model-gates'
describeBackendContract('mine', { backend: defineBackend({ name: 'mine', open: () => ({ classify: () => [1] }) }) })`,
  })
  const [whole, alone] = await Promise.all([
    runVitest(cwd, ['--reporter=default']),
    runVitest(cwd, ['-t', 'classify: a repeat']),
  ])
  expect(whole.output).toMatch(/Tests {2}1 failed \| 3 passed/)
  expect(whole.output).toContain('Next: fix classify({ state, options })')
  expect(whole.output).not.toContain('↓')
  expect(alone.output).toContain('it rests on "classify: results are finite and well formed": sample 1')
  expect([whole.code, alone.code]).toEqual([1, 1])
})
