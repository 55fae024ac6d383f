import { expect, test } from 'vitest'
import { project, runVitest } from '../../support/project.ts'

const SUITE = `
import { defineBackend, describeLongContextRecall } from 'vitest-model-gates'
const backend = defineBackend({
  name: 'sees 1,500 bytes',
  open: () => ({
    tokenize: (text) => [...Buffer.from(text)],
    detokenize: (tokens) => Buffer.from(tokens).toString(),
    generate: ({ prompt }) => ({ text: /CURVE-\\S+/.exec(prompt.slice(-1500))?.[0] ?? 'no idea' }),
  }),
})
describeLongContextRecall('recall', { backend, lengths: [1000, 4000] })
`

test(
  'a suite has a test for each length, prints its tables, and lets one test run alone',
  { timeout: 60_000 },
  async () => {
    const folder = project({ 'recall.test.ts': SUITE })
    const { code, output } = await runVitest(folder, ['--reporter', 'verbose'])
    expect(code).toBe(1)
    expect(output).toMatch(/✓ .*dense_full_kv recalls at 1,000 tokens/)
    expect(output).toMatch(/× .*dense_full_kv recalls at 4,000 tokens/)
    expect(output).toMatch(/dense_full_kv +4,000 +0\/1 +0\/1 +0\/1 +1\/1 +1\/1 +0.4/)
    expect(output).toContain('Cost of a request')
    expect((await runVitest(folder, ['-t', 'at 1,000 tokens'])).code).toBe(0)
  },
)
