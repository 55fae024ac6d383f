import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { readModel, readTensorBytes } from '../../src/core.ts'
import { canDequantize, dequantize, isReadBySigns } from '../../src/formats/gguf/dequantize.ts'
import { GGML_TYPES } from '../../src/formats/gguf/types.ts'
import { ROOT, scratch } from './project.ts'

/** Arguments for `context.skip`, which shows the reason. */
export const WITHOUT_LLAMA_QUANTIZE: [boolean, string] = [
  spawnSync('llama-quantize', ['--help']).error !== undefined,
  'needs llama-quantize on PATH',
]

export const READABLE_TYPES = GGML_TYPES.map(({ name }) => name).filter(canDequantize)

/** The path of what llama-quantize makes of `source`, beside it. */
export function quantized(source: string, type: string, ...flags: string[]): string {
  const path = source.replace(/\.gguf$/, `-${type}.gguf`)
  execFileSync('llama-quantize', [...flags, source, path, type, '1'], { stdio: 'pipe' })
  return path
}

export function importanceMatrix(model: string): string {
  const [text, path] = [join(ROOT, 'examples', 'hub', 'texts.txt'), join(scratch(), 'imatrix.gguf')]
  const flags = ['-c', '64', '--chunks', '1', '-t', '1', '--no-ppl']
  execFileSync('llama-imatrix', ['-m', model, '-f', text, '-o', path, ...flags], { stdio: 'pipe' })
  return path
}

/** The file's types of which every value, or else every sign and the overall size, is what llama.cpp dequantizes. */
export async function typesReadAsInLlamaCpp(path: string): Promise<string[]> {
  const [ours, theirs] = [await readModel(path), await readModel(quantized(path, 'F32', '--allow-requantize'))]
  const rightByType = new Map<string, boolean>()
  for (const tensor of ours.tensors.filter(({ type }) => canDequantize(type))) {
    const { values } = dequantize(tensor.type, Buffer.from(await readTensorBytes(tensor)))
    const plain = theirs.tensors.find(({ name }) => name === tensor.name)!
    const expected = new Float32Array((await readTensorBytes(plain)).buffer)
    const isRight = isReadBySigns(tensor.type)
      ? values.every((value, at) => Math.sign(value) === Math.sign(expected[at])) &&
        Math.abs(Math.hypot(...values) / Math.hypot(...expected) - 1) < 0.3
      : values.every((value, at) => Math.abs(value - expected[at]) <= 1e-7 + 2e-7 * Math.abs(value))
    rightByType.set(tensor.type, isRight && rightByType.get(tensor.type) !== false)
  }
  return [...rightByType.keys()].filter((type) => rightByType.get(type)).sort()
}
