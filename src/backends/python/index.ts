import type { Backend } from '../backend.ts'
import { type PythonOptions, pythonScript } from './script.ts'

/** A backend that runs in Python: your own script, which calls `serve` from `model_gates`. */
export function python(options: PythonOptions): Backend {
  return pythonScript(options)
}
