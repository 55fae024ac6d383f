// Runs each step of the guide in docs/reference/backend-contract.md, and looks for the lines that the page shows under it.
import { readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, runVitest } from '../support/project.ts'

const page = readFileSync(join(ROOT, 'docs', 'reference', 'backend-contract.md'), 'utf8')
const steps = page.split(/^## /m)[1].split(/^### /m).slice(1)
const block = (step: string, language: string) => new RegExp(`\`\`\`${language}\n([^]*?)\n\`\`\``).exec(step)?.[1]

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
    const [before, after] = (block(step, 'diff') ?? '\n').split('\n').map((line) => line.slice(1))
    code = block(step, 'ts') ?? code.replace(before, after)
    writeFileSync(join(cwd, 'minilm.test.ts'), code)
    const { output, code: exitCode } = await runVitest(cwd)
    for (const line of block(step, 'text')?.split('\n') ?? ['Tests  11 passed (11)']) expect(output).toContain(line)
    exitCodes.push(exitCode)
  }
  expect(exitCodes).toEqual([1, 1, 1, 0])
})
