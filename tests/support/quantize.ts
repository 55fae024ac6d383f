import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { PYTHON, without } from './python.ts'

export type Form = 'dynamic' | 'qdq' | 'float16' | 'nbits'

/** Arguments for `context.skip`. */
export const withoutQuantizers = () => without('onnx', 'onnxruntime', 'onnx_ir')

/** Has ONNX Runtime convert each model, in one process, and gives the files that it wrote beside them. */
export function quantize(...jobs: [form: Form, source: string, recipe?: string][]): string[] {
  const all = jobs.map(([form, source, recipe = '']) => [
    form,
    source,
    source.replace(/\.onnx$/, `_${form}${recipe && '_again'}.onnx`),
    recipe,
  ])
  execFileSync(PYTHON, [join(import.meta.dirname, 'quantize.py'), JSON.stringify(all)], { stdio: 'pipe' })
  return all.map(([, , target]) => target)
}
