import { createHash } from 'node:crypto'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { ROOT, run, scratch } from './project.ts'
import { PYTHON, pythonJson, without } from './python.ts'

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
 * The path of a real model in ONNX, with its own files beside it. `int8` is dynamic quantization, and `q4` is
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

const EDIT = `import onnx, numpy
from onnx import helper, numpy_helper
source, target, steps = given
model = onnx.load(source)
output = model.graph.output[0].name
last = next(node for node in model.graph.node if output in node.output)
flowing = last.output[list(last.output).index(output)] = "step0"
for at, (op, operand) in enumerate(steps, 1):
    inputs = [flowing]
    if operand is not None:
        model.graph.initializer.append(numpy_helper.from_array(numpy.float32(operand), f"operand{at}"))
        inputs.append(f"operand{at}")
    flowing = output if at == len(steps) else f"step{at}"
    model.graph.node.append(helper.make_node(op, inputs, [flowing]))
onnx.save(model, target)
result = None`

/** A copy of a model's folder, with `files` written over its own, whose graph ends in more nodes. */
export function endingWith(model: string, steps: [op: string, operand?: unknown][], files = {}): string {
  const folder = scratch()
  cpSync(dirname(model), folder, { recursive: true, filter: (path) => !path.endsWith('.onnx') })
  for (const [name, edit] of Object.entries<(json: any) => unknown>(files)) {
    const path = join(folder, name)
    writeFileSync(path, JSON.stringify(edit(JSON.parse(readFileSync(path, 'utf8')))))
  }
  pythonJson(EDIT, [model, join(folder, 'model.onnx'), steps.map(([op, operand = null]) => [op, operand])])
  return join(folder, 'model.onnx')
}
