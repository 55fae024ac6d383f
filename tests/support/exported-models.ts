import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { ROOT, run } from './project.ts'
import { PYTHON, without } from './python.ts'

export const REPOSITORIES = {
  embed: 'sentence-transformers/all-MiniLM-L6-v2',
  rank: 'cross-encoder/ms-marco-MiniLM-L6-v2',
  tag: 'dslim/bert-base-NER',
  classify: 'distilbert/distilbert-base-uncased-finetuned-sst-2-english',
  image: 'microsoft/resnet-50',
  decoder: 'distilbert/distilgpt2',
}

/** Arguments for `context.skip`. */
export const withoutExporter = () => without('torch', 'transformers', 'onnx', 'onnxruntime', 'onnx_ir')

const SCRIPT = join(ROOT, 'scripts', 'export_onnx.py')

/**
 * The path of a real model in ONNX, with its own files beside it. `int8` is dynamic quantisation, and `q4` is
 * MatMulNBits in blocks of 32. Each is made once for each version of the script, in the user's cache folder.
 */
export async function exportedModel(model: keyof typeof REPOSITORIES, form: 'fp32' | 'int8' | 'q4' = 'fp32') {
  const version = createHash('sha256').update(readFileSync(SCRIPT)).digest('hex').slice(0, 12)
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const folder = join(cache, 'vitest-model-gates', 'exports', version, model)
  const path = join(folder, form === 'fp32' ? 'model.onnx' : `model_${form}.onnx`)
  if (existsSync(path)) return path
  if (form !== 'fp32') await exportedModel(model)
  const { code, output } = await run(PYTHON, [SCRIPT, REPOSITORIES[model], folder, form])
  if (code !== 0) throw new Error(`the export of ${REPOSITORIES[model]} to ${form} failed:\n${output.slice(-2000)}`)
  return path
}
