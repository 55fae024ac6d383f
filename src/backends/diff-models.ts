import { readdir, stat } from 'node:fs/promises'
import { dirname, join, posix, resolve } from 'node:path'
import { GateInputError } from '../base/errors.ts'
import { checkOptions, is, rule } from '../base/options.ts'
import { listNames } from '../base/text.ts'
import type { ModelSource } from '../formats/diff/difference.ts'
import { diffSources, type ModelDiff } from '../formats/diff/index.ts'
import { showPath } from '../formats/files.ts'
import { cachedHubFile, isKnownAbsent, locate } from './hub/cache.ts'
import { downloadIfPresent } from './hub/download.ts'
import { REVISION } from './hub/name.ts'
import { findBeside, resolveModelFile } from './model-file.ts'

export interface DiffOptions {
  /** A GGUF, safetensors or ONNX file, or a folder that holds one model. Each is a path or an `hf:` name. */
  reference: string
  candidate: string
  /** Read every value, and not a sample of each tensor. */
  full?: boolean | undefined
  signal?: AbortSignal | undefined
}

const REPOSITORY = new RegExp(String.raw`^hf:[\w.-]+/[\w.-]+(@(${REVISION}))?/?$`)
const USUAL_FILES = ['model.safetensors', 'model.safetensors.index.json', 'model.onnx', 'onnx/model.onnx']

/** What differs between two model files of one format, beyond what quantization accounts for. It runs neither. */
export async function diffModels(options: DiffOptions): Promise<ModelDiff> {
  const signalRule = rule('an AbortSignal', (value) => value instanceof AbortSignal)
  const model = rule('a path or an hf: name', (value) => !is.text(value))
  const rules = { reference: model, candidate: model, full: is.boolean, signal: signalRule }
  checkOptions('diffModels', options, rules, ['reference', 'candidate'])
  const { reference, candidate, signal } = options
  return diffSources([await sourceOf(reference, signal), await sourceOf(candidate, signal)], options)
}

async function sourceOf(given: string, signal?: AbortSignal): Promise<ModelSource> {
  const model = await mainFile(given, (name) => downloadIfPresent(name, signal))
  const path = await resolveModelFile(model, signal)
  return {
    path,
    isRemote: model.startsWith('hf:'),
    locate: (name) =>
      model.startsWith('hf:') ? resolveModelFile(`${posix.dirname(model)}/${name}`, signal) : join(dirname(path), name),
    async beside(name) {
      const file = await findBeside(model.startsWith('hf:') ? model : path, name, signal)
      return file && resolveModelFile(file, signal)
    },
  }
}

/** The same from what is on this machine: it asks no hub. `tokenizer` stands in for the model's own. */
export async function cachedSourceOf(given: string, tokenizer?: string): Promise<ModelSource> {
  // A backend names a repository by its usual file, also where that is sharded.
  const model = await mainFile(given.replace(/(?<=^hf:[^/]+\/[^/]+)\/model\.safetensors$/, ''), cachedHubFile)
  const cached = async (name: string): Promise<string> => {
    const path = name.startsWith('hf:') ? await cachedHubFile(name) : await resolveModelFile(name)
    if (!path) throw new GateInputError(`${showPath(name)} is not in the cache`)
    return path
  }
  return {
    path: await cached(model),
    locate: (name) => cached(`${dirname(model)}/${name}`),
    beside(name) {
      if (tokenizer && name === 'tokenizer.json') return cached(tokenizer)
      return cachedBeside((/token|chat_template/.test(name) && tokenizer) || model, name)
    },
  }
}

async function cachedBeside(model: string, name: string): ReturnType<ModelSource['beside']> {
  if (!model.startsWith('hf:')) return findBeside(resolve(model), name)
  const folder = posix.dirname(model)
  const file = `${folder.replace(/\/onnx$/, '')}/${name}`
  const path = (await cachedHubFile(file)) ?? (await cachedHubFile(`${folder}/${name}`))
  return path ?? ((await isKnownAbsent(await locate(file))) ? undefined : null)
}

/** The file that a folder or a repository stands for. */
async function mainFile(model: string, onHub: (name: string) => Promise<string | undefined>): Promise<string> {
  if (REPOSITORY.test(model)) {
    for (const name of USUAL_FILES.map((one) => posix.join(model, one))) if (await onHub(name)) return name
    throw new GateInputError(`${showPath(model)} has none of ${USUAL_FILES.join(', ')}. Name its model's file.`)
  }
  if (!(await stat(model).catch(() => undefined))?.isDirectory()) return model
  for (const name of USUAL_FILES) if (await stat(join(model, name)).catch(() => false)) return join(model, name)
  const models = (await readdir(model)).filter(
    (name) =>
      /\.(gguf|onnx|safetensors(\.index\.json)?)$/i.test(name) && !/-(?!00001-of-\d+\.gguf)\d+-of-\d+\./.test(name),
  )
  if (models.length === 1) return join(model, models[0]!)
  throw new GateInputError(
    models.length === 0
      ? `${showPath(model)} holds no GGUF, safetensors or ONNX file`
      : `${showPath(model)} holds several models: ${listNames(models.sort())}. Name one.`,
  )
}
