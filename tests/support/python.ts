import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { interpreter } from '../../src/backends/python/process.ts'
import { scratch } from './project.ts'

export const PYTHON = interpreter({})

function hasPackages(...names: string[]): boolean {
  const code = 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
  return spawnSync(PYTHON, ['-c', code, ...names]).status === 0
}

/** Arguments for `context.skip`, which shows the reason. */
export function without(...packages: string[]): [boolean, string] {
  const what = packages.length === 0 ? 'Python' : `Python with ${packages.join(', ')}`
  return [!hasPackages(...packages), `needs ${what}: name the interpreter in MODEL_GATES_PYTHON`]
}

export function scriptWith(code: string): string {
  return join(scratch({ 'worker.py': code }), 'worker.py')
}

/** Runs code that reads `given`, and gives what it leaves in `result`. */
export function pythonJson(code: string, given: unknown): any {
  const program = `import json, sys\ngiven = json.load(sys.stdin)\n${code}\nprint("\\n" + json.dumps(result))`
  const output = execFileSync(PYTHON, ['-c', program], {
    input: JSON.stringify(given),
    encoding: 'utf8',
    stdio: 'pipe',
  })
  return JSON.parse(output.trimEnd().split('\n').at(-1)!)
}
