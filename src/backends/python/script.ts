import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import { isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule, type Rules } from '../../base/options.ts'
import type { Backend } from '../backend.ts'
import { type DeviceName, isDeviceName } from '../device.ts'
import { resolveModelFile } from '../model-file.ts'
import { scriptIdentity } from './identity.ts'
import type { WorkerOptions } from './worker.ts'

/** The options that every Python backend takes. */
export interface PythonBackendOptions extends WorkerOptions {
  name?: string | undefined
}

export const PYTHON_RULES: Rules<PythonBackendOptions> = {
  name: is.text,
  python: is.text,
  env: rule(
    'an object of strings',
    (value) => isRecord(value) && Object.values(value).every((one) => typeof one === 'string'),
  ),
  timeout: is.positive,
}

export const isPath = is.either(
  is.text,
  rule('a file: URL', (value) => value instanceof URL && value.protocol === 'file:'),
)

export const toPath = (path: string | URL): string => (typeof path === 'string' ? path : fileURLToPath(path))

export interface PythonOptions extends PythonBackendOptions {
  /** A Python file that calls `serve` from `model_gates`. */
  script: string | URL
  /** JSON for the script, which reads it as `context.options`. It is recorded, with a hash of each file that it names, so pass secrets in `env`. */
  options?: Record<string, unknown> | undefined
  device?: DeviceName | undefined
}

export function pythonScript(options: PythonOptions): Backend {
  const rules = { ...PYTHON_RULES, script: isPath, options: is.object, device: isDeviceName }
  checkOptions('python', options, rules, ['script'])
  const script = toPath(options.script)
  const name = options.name ?? basename(script)
  return {
    name,
    device: options.device,
    identity: () => scriptIdentity(script, options.options ?? {}, options),
    async open(context) {
      const { openWorker } = await import('./abilities.ts')
      return (await openWorker(name, await resolveModelFile(script, context.signal), options, context)).abilities
    },
  }
}
