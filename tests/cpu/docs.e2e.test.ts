import { readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, run } from '../support/project.ts'

// Examples may use what a user of that feature would have installed.
const LINKED = ['@huggingface', '@types', '@vitest', 'chai', 'node-llama-cpp', 'onnxruntime-node', 'sharp', 'zstd-napi']

const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: 'es2023',
    module: 'nodenext',
    moduleDetection: 'force',
    types: ['node'],
  },
})

/** Each ts block but those that are source files of this package, which kinds/new-kind.e2e.test.ts builds. Each is padded so that an error's line is the page's line. */
function blocksOf(page: string, text: string): [string, string][] {
  return [...text.matchAll(/^( *)```(?:ts|typescript)\b(?! file=).*\n([^]*?)^\1```/gm)].map(({ 2: code, index }) => {
    const line = text.slice(0, index).split('\n').length
    return [`${page}.${line}.ts`, '\n'.repeat(line) + code]
  })
}

test('every TypeScript example in the README and docs/ type-checks against the built package', async () => {
  const docs = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((name) => join('docs', name))
  const pages = [...readdirSync(ROOT), ...docs].filter((name) => name.endsWith('.md'))
  const blocks = pages.flatMap((page) => blocksOf(page, readFileSync(join(ROOT, page), 'utf8')))
  expect(blocks.length).toBeGreaterThan(0)

  const control = blocksOf('control', "text\n```ts\nimport { absent } from 'vitest-model-gates'\n```")
  const folder = project({ ...Object.fromEntries([...blocks, ...control]), 'tsconfig.json': TSCONFIG })
  for (const name of LINKED) {
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), join(folder, 'node_modules', name), 'junction')
  }
  const { output } = await run(process.execPath, [join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc')], {
    cwd: folder,
  })
  const errors = output
    .trim()
    .replace(/\.\d+\.ts\((\d+),\d+\)/g, ':$1')
    .split('\n')
  expect(errors).toEqual([expect.stringMatching(/^control:3: error .*absent/)])
})
