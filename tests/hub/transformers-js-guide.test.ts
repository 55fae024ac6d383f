// Runs each step of docs/guides/new-backend.md, and looks for the lines that the page shows under it.
import { readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, runVitest } from '../support/project.ts'

const page = readFileSync(join(ROOT, 'docs', 'guides', 'new-backend.md'), 'utf8')
const steps = page.split(/^## /m).filter((section) => /^\d\. /.test(section))
const block = (step: string, language: string) => new RegExp(`\`\`\`${language}\n([^]*?)\n\`\`\``).exec(step)?.[1]

function patched(code: string, diff: string): string {
  const [before, after] = ['+', '-'].map((other) =>
    diff
      .split('\n')
      .flatMap((line) => (line.startsWith(other) ? [] : line.slice(1)))
      .join('\n'),
  )
  expect(code).toContain(before)
  return code.replace(before, () => after)
}

test('the guide takes a Transformers.js pipeline from nothing to green', async () => {
  const cwd = project({})
  symlinkSync(
    realpathSync(join(ROOT, 'node_modules', '@huggingface')),
    join(cwd, 'node_modules', '@huggingface'),
    'junction',
  )

  let code = ''
  const exitCodes = []
  for (const step of steps) {
    code = block(step, 'ts') ?? patched(code, block(step, 'diff')!)
    writeFileSync(join(cwd, 'minilm.test.ts'), code)
    const { output, code: exitCode } = await runVitest(cwd)
    for (const line of block(step, 'text')?.split('\n') ?? ['Tests  11 passed (11)']) expect(output).toContain(line)
    exitCodes.push(exitCode)
  }
  expect(exitCodes).toEqual([1, 1, 1, 0])
})
