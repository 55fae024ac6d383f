import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { scratch } from './project.ts'
import { PYTHON } from './python.ts'

/** Changes one float32 tensor in place. */
export type WeightEdit = (name: string, values: Float32Array, shape: number[]) => void

export interface CheckpointEdits {
  weights?: WeightEdit
  /** By file: members to set in its JSON, or a function that gives the new JSON. */
  json?: Record<string, object | ((old: any) => unknown)>
}

const DOWNLOAD = `import sys, huggingface_hub as hub
print(hub.snapshot_download(sys.argv[1], allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns=["onnx/*"]))`

/** A copy of a repository's checkpoint with changes in its files, by default for the length of a test. */
export function editedCheckpoint(repository: string, edits: CheckpointEdits, folder = scratch()): string {
  const { weights, json = {} } = edits
  const snapshot = execFileSync(PYTHON, ['-c', DOWNLOAD, repository], { encoding: 'utf8', stdio: 'pipe' }).trim()
  // Other downloads may have left exports in the same snapshot.
  cpSync(snapshot, folder, { recursive: true, dereference: true, filter: (path) => !path.endsWith('onnx') })
  for (const [file, edit] of Object.entries(json)) {
    const path = join(folder, file)
    mkdirSync(dirname(path), { recursive: true })
    const old = JSON.parse(readFileSync(path, { encoding: 'utf8', flag: 'a+' }) || '{}')
    writeFileSync(path, JSON.stringify(typeof edit === 'function' ? edit(old) : { ...old, ...edit }))
  }
  if (weights) editWeights(join(folder, 'model.safetensors'), weights)
  return folder
}

function editWeights(path: string, edit: WeightEdit) {
  const file = readFileSync(path)
  const start = 8 + Number(file.readBigUInt64LE())
  for (const [name, tensor] of Object.entries<any>(JSON.parse(file.toString('utf8', 8, start)))) {
    if (tensor.dtype !== 'F32') continue
    const bytes = file.subarray(start + tensor.data_offsets[0], start + tensor.data_offsets[1])
    const values = new Float32Array(new Uint8Array(bytes).buffer)
    edit(name, values, tensor.shape)
    bytes.set(new Uint8Array(values.buffer))
  }
  writeFileSync(path, file)
}

/**
 * Rounds the weights of Linear layers to the nearest of 2 ** bits levels, which span each block of 32. As in the usual
 * recipes, embeddings, convolutions and output heads stay as they are.
 */
export const rounded =
  (bits: number): WeightEdit =>
  (name, values, shape) => {
    if (shape.length !== 2 || shape[1] % 32 !== 0 || /embed|classifier|predictor/.test(name)) return
    for (let start = 0; start < values.length; start += 32) {
      const block = values.subarray(start, start + 32)
      const low = Math.min(...block)
      const step = (Math.max(...block) - low) / (2 ** bits - 1) || 1
      block.set(block.map((value) => low + step * Math.round((value - low) / step)))
    }
  }

/** Changes each value of the tensors whose names match. */
export const changing =
  (names: RegExp, change: (value: number, at: number) => number): WeightEdit =>
  (name, values) => {
    if (names.test(name)) values.set(values.map(change))
  }
