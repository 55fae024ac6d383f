import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { readdirSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { isRecord } from '../../base/errors.ts'
import type { BackendIdentity } from '../backend.ts'
import { withoutSecrets } from '../secret-settings.ts'
import { interpreter, type Launch, PYTHON_FOLDER } from './process.ts'

interface Imports {
  versions: Record<string, string>
  /** A script's own modules. */
  files: string[]
  /** Those that it imports from elsewhere, and that no installed package claims. */
  unversioned: string[]
}

const ASK_TIMEOUT_MS = 60_000

/** `undefined` where there is no such interpreter, as where a recording is replayed. */
async function askPython(launch: Launch, args: string[]): Promise<Imports | undefined> {
  const program = join(PYTHON_FOLDER, 'model_gates_workers', 'imports.py')
  try {
    const { stdout } = await promisify(execFile)(interpreter(launch), [program, ...args], {
      env: { ...process.env, ...launch.env },
      timeout: ASK_TIMEOUT_MS,
      windowsHide: true,
    })
    return JSON.parse(stdout.trimEnd().split('\n').at(-1)!) as Imports
  } catch {
    return undefined
  }
}

function runtimeOf(versions: Imports['versions'] = {}): BackendIdentity {
  const parts = Object.entries(versions).map(([name, version]) => `${name} ${version}`)
  return parts.length > 0 ? { runtime: parts.join(', '), versions } : {}
}

/** Another interpreter or environment may hold another build of the runtime, or name another model. */
function launchOf({ python, env }: Launch): BackendIdentity {
  return python || env ? { launch: hash('sha256', JSON.stringify([python, env])) } : {}
}

export const withoutEnv = <T>(settings: T, { env = {} }: Launch): T => withoutSecrets(settings, Object.values(env))

/** The versions of a ready-made worker's packages, without importing them. */
export async function packageRuntime(launch: Launch, ...packages: string[]): Promise<BackendIdentity> {
  return { ...runtimeOf((await askPython(launch, packages))?.versions), ...launchOf(launch) }
}

/** A script, what it imports, and the files that its options name. */
export async function scriptIdentity(script: string, options: object, launch: Launch): Promise<BackendIdentity> {
  const imports = await askPython(launch, ['--script', script])
  const settings = withoutEnv(options, launch) as Record<string, unknown>
  const named = [...new Set(textsIn(settings))].map((text) => lookFor(text, dirname(script)))
  const optional = [...new Set([...named.flatMap(({ file }) => file ?? []), ...(imports?.files ?? [])])]
  const unseen = named.flatMap(({ unseen }) => unseen ?? [])
  unseen.push(...(imports?.unversioned ?? []).map((name) => `the module ${name}`))
  if (Object.keys(launch.env ?? {}).length > 0) unseen.push('the values of env')
  return {
    ...runtimeOf(imports?.versions),
    ...launchOf(launch),
    files: [script, ...optional],
    found: { optional },
    settings,
    unseen,
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(textsIn) : []
}

const WEIGHTS =
  /\.(pt|pth|ckpt|bin|safetensors|onnx|gguf|h5|keras|pb|tflite|pkl|pickle|joblib|np[yz]|mlmodel|mlpackage)$/i
const PATH_OR_REPOSITORY = /^[\w.:@~-]*([\\/][\w.@-]+)+[\\/]?$/

/** Whether an option's text names a file, from the working directory or beside the script. */
function lookFor(text: string, beside: string): { file?: string; unseen?: string } {
  if (text === '') return {}
  for (const path of [resolve(text), resolve(beside, text)]) {
    try {
      const found = statSync(path)
      // A log changes with every run, and so may any folder but a model's.
      if (found.isFile() && !path.endsWith('.log')) return { file: path }
      const names = found.isDirectory() ? readdirSync(path) : []
      const isModel = WEIGHTS.test(path) || names.some((name) => WEIGHTS.test(name))
      return isModel && !join(process.cwd(), '/').startsWith(join(path, '/')) ? { file: path } : { unseen: text }
    } catch {
      // Most texts are no path.
    }
  }
  return WEIGHTS.test(text) || PATH_OR_REPOSITORY.test(text) ? { unseen: text } : {}
}
