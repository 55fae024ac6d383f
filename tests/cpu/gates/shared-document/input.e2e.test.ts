import { expect, test } from 'vitest'
import { project, runVitest } from '../../../support/project.ts'

test('in Vitest, each check is a named test, and a cache that never hits fails the run', async () => {
  const source = `import { defineBackend, describeSharedDocument } from 'vitest-model-gates'
    const answer = ({ questions }) => ({
      answers: Object.fromEntries(Object.keys(questions).map((name) => [name, { type: 'noul', noul: 0.7 }])),
      documentTokens: 100,
      evaluatedTokens: 110 * Object.keys(questions).length,
    })
    const questions = { a: { type: 'noul', instructions: 'A?' }, b: { type: 'noul', instructions: 'B?' } }
    describeSharedDocument('cache', {
      backend: defineBackend({ name: 'mine', open: () => ({ answer }) }),
      scenarios: [{ name: 'note', state: 'A short note to read.', questions }],
    })`
  const { code, output } = await runVitest(project({ 'cache.test.ts': source }), ['--reporter=verbose'])
  expect(code).toBe(1)
  expect(output).toMatch(/✓ .*cache > note: shared and sequential answers agree/)
  expect(output).toMatch(/× .*cache > note: the document is evaluated at most once/)
  expect(output).toMatch(/1 failed \| 7 passed \| 4 skipped/)
})
