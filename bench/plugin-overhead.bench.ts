// What the plugin adds to a Vitest run that has no gates, with the package in node_modules as a user has it.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { median } from '../src/base/statistics.ts'
import { table } from '../src/base/text.ts'

const TARGET = 0.1
const root = join(import.meta.dirname, '..')
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'model-gates-bench-')))
const modules = join(folder, 'node_modules')

// A copy, since Vite would transform a linked package as if it were the user's own source.
function install(): void {
  for (const name of ['dist', 'package.json']) {
    cpSync(join(root, name), join(modules, 'vitest-model-gates', name), { recursive: true })
  }
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  for (const name of ['vitest', ...Object.keys(dependencies)]) {
    mkdirSync(dirname(join(modules, name)), { recursive: true })
    symlinkSync(realpathSync(join(root, 'node_modules', name)), join(modules, name), 'junction')
  }
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
  writeFileSync(join(folder, 'without.config.ts'), 'export default {}')
  writeFileSync(
    join(folder, 'with.config.ts'),
    "import { modelGates } from 'vitest-model-gates/plugin'\nexport default { plugins: [modelGates()] }",
  )
}

function time(config: string): number {
  const start = performance.now()
  const args = [join(modules, 'vitest', 'vitest.mjs'), 'run', '--config', `${config}.config.ts`]
  execFileSync(process.execPath, args, { cwd: folder })
  return performance.now() - start
}

function measure(files: number, pairs: number): string[] {
  for (let index = 0; index < files; index++) {
    writeFileSync(join(folder, `${index}.test.ts`), "import { test } from 'vitest'\ntest('empty', () => {})")
  }
  const times = { without: [] as number[], with: [] as number[] }
  // The first pair warms the caches, and the side that goes first alternates.
  for (let pair = 0; pair <= pairs; pair++) {
    for (const side of pair % 2 ? (['with', 'without'] as const) : (['without', 'with'] as const)) {
      const ms = time(side)
      if (pair > 0) times[side].push(ms)
    }
  }
  const added = median(times.with.map((ms, pair) => ms / times.without[pair]!)) - 1
  const figures = [median(times.without).toFixed(0), median(times.with).toFixed(0), `${(added * 100).toFixed(1)}%`]
  return [String(files), String(pairs), ...figures, added < TARGET ? 'met' : 'MISSED']
}

try {
  install()
  const header = ['test files', 'pairs', 'without, ms', 'with, ms', 'added', 'under 10%']
  console.log(table(header, [measure(1, 30), measure(10, 10)]).join('\n'))
} finally {
  rmSync(folder, { recursive: true, force: true })
}
