import type { Backend } from '../backend.ts'
import { coreml } from './coreml.ts'
import { type PythonOptions, pythonScript } from './script.ts'
import { transformers } from './transformers.ts'

/** A backend that runs in Python: your own script, which calls `serve` from `model_gates`. */
export function python(options: PythonOptions): Backend {
  return pythonScript(options)
}
python.transformers = transformers
python.coreml = coreml
