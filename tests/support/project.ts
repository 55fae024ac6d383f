import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { inject, onTestFinished } from 'vitest'

export const ROOT = join(import.meta.dirname, '..', '..')

/** A folder with these files, removed when the test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'model-gates-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), contents)
  }
  return folder
}

/** A user's project that depends on Vitest and on the built package: installed, or `linked` as in a workspace. */
export function project(files: Record<string, string | Uint8Array>, { config = true, linked = false } = {}): string {
  const folder = scratch({
    'package.json': '{ "type": "module" }',
    ...(config && {
      'vitest.config.ts': `import { modelGates } from 'vitest-model-gates/plugin'
export default { plugins: [modelGates()] }`,
    }),
    ...files,
  })
  mkdirSync(join(folder, 'node_modules'), { recursive: true })
  symlinkSync((!linked && inject('installed')) || ROOT, join(folder, 'node_modules', 'vitest-model-gates'), 'junction')
  symlinkSync(realpathSync(join(ROOT, 'node_modules', 'vitest')), join(folder, 'node_modules', 'vitest'), 'junction')
  return folder
}

export interface Run {
  code: number | null
  stdout: string
  stderr: string
  output: string
}

export interface RunOptions {
  cwd?: string
  env?: Record<string, string | undefined>
}

const oneCore =
  "import os from 'node:os'; import m from 'node:module'; os.availableParallelism = () => 1; m.syncBuiltinESMExports()"

/** For a child that would give llama.cpp every core. Its threads spin while they wait, and crawl beside another test. */
export const ONE_CORE = { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(oneCore)}` }

// What steers this run must not steer the child.
const STEERING = /^(VITEST|CI$|GITHUB_|GPU_(TEST|DEVICE|API)$|MODEL_GATES_(RELEASE|FAULTS|SHARD|BASE)$|FORCE_COLOR$)/

export function run(program: string, args: string[], { cwd, env }: RunOptions = {}): Promise<Run> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !STEERING.test(name)))
  const child = spawn(program, args, {
    cwd,
    env: { ...inherited, NO_COLOR: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  let stdout = ''
  let stderr = ''
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text))
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', (code) => resolve({ code, stdout, stderr, output: stripVTControlCharacters(stdout + stderr) }))
  })
}

/** `vitest run` in a folder from `project`. */
export function runVitest(cwd: string, args: string[] = [], env: RunOptions['env'] = {}): Promise<Run> {
  return run(process.execPath, [join(cwd, 'node_modules', 'vitest', 'vitest.mjs'), 'run', ...args], { cwd, env })
}

/** The built `model-gates` command. */
export function runCli(args: string[], options: RunOptions = {}): Promise<Run> {
  return run(process.execPath, [join(ROOT, 'dist', 'cli', 'bin.js'), ...args], options)
}
