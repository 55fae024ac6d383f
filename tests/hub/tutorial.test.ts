// Follows docs/tutorial.md in an empty folder: saves its files, types its commands on a terminal, and looks for its output.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, run, runVitest, scratch } from '../support/project.ts'
import { missingLines } from '../support/shown-output.ts'

const page = readFileSync(join(ROOT, 'docs', 'tutorial.md'), 'utf8')
const blocks = [...page.matchAll(/^```(\w+)(?: (\w+)=(.+))?\n([^]*?)^```$/gm)]

/** What `pnpm pack` gives, less the build, which other tests are using. */
async function packInto(folder: string) {
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  const cwd = scratch({ 'package.json': JSON.stringify(manifest) })
  for (const name of manifest.files.filter((one: string) => !one.startsWith('!')))
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true })
  expect(await run('npm', ['pack', '--pack-destination', folder], { cwd })).toMatchObject({ code: 0 })
}

test('the tutorial goes from an empty folder to a red gate, its cause and a green one', async ({ skip }) => {
  skip(process.platform !== 'linux', "needs util-linux's script, for a terminal")
  const cwd = scratch()
  await packInto(cwd)
  const env = {
    // onnxruntime-node would download CUDA.
    ONNXRUNTIME_NODE_INSTALL: 'skip',
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    SHELL: '/bin/bash',
    TERM: 'dumb',
  }
  let printed = ''
  const seen: string[] = []
  for (const [, language, key, value, text] of blocks) {
    seen.push(key ? `${language} ${key}` : language)
    if (language === 'sh') {
      const { code, output } = await run('script', ['-qec', `set -e; stty cols 160\n${text}`, '/dev/null'], {
        cwd,
        env,
      })
      expect(code, `${text}${output}`).toBe(Number(value ?? 0))
      printed = output
    } else if (language === 'text') {
      expect.soft(missingLines(text, printed), printed).toEqual([])
    } else if (language === 'diff') {
      const [before, after] = text.split('\n').map((line) => line.slice(1))
      const old = readFileSync(join(cwd, value), 'utf8')
      expect(old).toContain(before)
      writeFileSync(join(cwd, value), old.replace(before, after))
    } else if (key === 'shows') expect(readFileSync(join(cwd, value), 'utf8')).toBe(text)
    else writeFileSync(join(cwd, value), text)
  }
  expect(seen.filter((one) => one === 'sh exit')).toHaveLength(2)
  expect(printed).toContain('Passed')
})

test("the README's gate prints what the README shows", async () => {
  const readme = readFileSync(join(ROOT, 'README.md'), 'utf8')
  const [gate, shown] = ['ts', 'text'].map(
    (language) => new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(readme)![1],
  )
  const cases = 'examples/hub/cases.jsonl'
  const { code, stdout, stderr } = await runVitest(
    project({ 'int8.test.ts': gate, [cases]: readFileSync(join(ROOT, cases)) }),
  )
  // Failures go to standard error, ahead of the summary.
  const output = stderr + stdout
  // Which close calls flip depends on the processor.
  expect(missingLines(shown.replace(/^ +\w+\/\d+ .*$/gm, ''), output), output).toEqual([])
  expect(code).toBe(1)
})
