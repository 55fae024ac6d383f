import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import { cachedSourceOf } from '../../backends/diff-models.ts'
import { cachedHubFile } from '../../backends/hub/cache.ts'
import { llamaCpp } from '../../backends/llama-cpp/index.ts'
import { resolveModelFile } from '../../backends/model-file.ts'
import { onnx } from '../../backends/onnx/index.ts'
import { GateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import { showPath } from '../../formats/files.ts'
import { readAnyModel } from '../../formats/model/read.ts'

const WILDCARD = /[*?]/
const PREFIXED = /^(hf|https?|llama-server):/i
const LATER_PART = /-(?!00001-)\d{5}-of-\d{5}\.gguf$/
const NO_WEIGHTS = /\.(json|jsonl|txt|ini|jinja|model|md|py|[cm]?[jt]s)$/i

export function backendByEnding(model: string): Backend {
  if (/\.(onnx|ort)$/i.test(model)) return onnx({ model, name: model })
  if (/\.gguf$/i.test(model)) return llamaCpp({ model, name: model })
  throw new GateInputError(`choose: ${showPath(model)} is no .onnx or .gguf file. Give its backend, or backendFor.`)
}

/** The models that each name or pattern stands for, and no earlier one does. A pattern leaves out the reference's own file. */
export async function expandModels(
  given: readonly string[],
  reference: string | undefined,
): Promise<{ models: Map<string, string[]>; notes: string[] }> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => path)
  const own = reference && (await real(reference))
  const models = new Map(given.map((one): [string, string[]] => [one, []]))
  const seen = new Set<string>()
  const notes = new Set<string>()
  for (const one of given) {
    if (/^(hf|llama-server):[^#]*[*?]/.test(one))
      throw new GateInputError(`choose: a pattern cannot list the files of ${showPath(one)}. Name each.`)
    const isPattern = WILDCARD.test(one) && !PREFIXED.test(one)
    const matches = isPattern ? await glob(one) : [one]
    if (matches.length === 0) throw new GateInputError(`choose: no file matches ${showPath(one)}`)
    for (const path of matches) {
      // A mistyped path is refused before any model has run.
      if (!PREFIXED.test(path) && /\.(onnx|ort|gguf)$/i.test(path)) await resolveModelFile(path)
      // A shell may have expanded the pattern already.
      const isListed = isPattern || given.length > 1
      if (isListed && LATER_PART.test(path)) continue
      if (isListed && (await real(path)) === own) notes.add(`${showPath(path)} is the reference, and so no candidate`)
      else if (!seen.has(await real(path))) models.get(one)!.push(path)
      seen.add(await real(path))
    }
  }
  return { models, notes: [...notes] }
}

/** `*` and `?` stand within a name, and `**` for any depth of folders. Node 20 has no glob of its own. */
async function glob(pattern: string): Promise<string[]> {
  const names = pattern.split(process.platform === 'win32' ? /[\\/]/ : '/')
  const first = names.findIndex((name) => WILDCARD.test(name))

  async function within(folder: string, [name, ...rest]: string[]): Promise<string[]> {
    if (name === undefined || name === '') return (await stat(folder).catch(() => false)) ? [folder] : []
    if (!WILDCARD.test(name)) return within(join(folder, name), rest)
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
    const shown = entries.filter((entry) => name.startsWith('.') || !entry.name.startsWith('.'))
    const source = name
      .replace(/[.+^${}()|[\]\\]/g, '\\$&')
      .replaceAll('?', '.')
      .replace(/\*+/g, '.*')
    const searches =
      name === '**'
        ? [
            within(folder, rest),
            ...shown
              .filter((entry) => entry.isDirectory())
              .map((entry) => within(join(folder, entry.name), [name, ...rest])),
          ]
        : shown
            .filter((entry) => new RegExp(`^${source}$`, 's').test(entry.name))
            .map((entry) => within(join(folder, entry.name), rest))
    return (await Promise.all(searches)).flat()
  }
  return (await within(first === 0 ? '.' : `${names.slice(0, first).join('/')}/`, names.slice(first))).sort()
}

/** The size of a backend's weights, with their other parts and external data. `null` when it names no file that is here. */
export async function bytesOf(backend: Backend): Promise<number | null> {
  const files = [...new Set((await backend.identity?.())?.files ?? [])]
  const weights = files.filter((file) => !NO_WEIGHTS.test(file))
  const sizes = await Promise.all(weights.map((file) => sizeOf(file).catch(() => NaN)))
  return sizes.length > 0 && !Number.isNaN(sum(sizes)) ? sum(sizes) : null
}

async function sizeOf(file: string): Promise<number> {
  const path = file.startsWith('hf:') ? await cachedHubFile(file) : file
  const found = path === undefined ? undefined : await stat(path)
  if (found?.isFile()) return found.size
  // A checkpoint may lie beside other forms of the same weights.
  const source = await cachedSourceOf(file).catch(() => undefined)
  if (source && basename(source.path).includes('.safetensors')) {
    const { files } = await readAnyModel(source.path, (name) => source.locate(name))
    return sum(files.map(({ byteLength }) => byteLength))
  }
  const names = (await readdir(path!)).filter((name) => !name.startsWith('.') && !NO_WEIGHTS.test(name))
  return sum(await Promise.all(names.map((name) => sizeOf(join(path!, name)))))
}
