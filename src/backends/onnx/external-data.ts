import { constants, copyFile, link, mkdir, mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join, posix, sep } from 'node:path'
import { fileError, sweepTemporaries, temporaryFor } from '../../formats/files.ts'
import { readExternalFiles } from '../../formats/onnx/external-data.ts'
import { readOnnxNodes } from '../../formats/onnx/read-nodes.ts'
import { cachedHubFile, locate } from '../hub/cache.ts'
import { resolveModelFile } from '../model-file.ts'
import type { OnnxOptions } from './options.ts'

const GATHERED = 'model-gates-onnx'

export interface WholeModel {
  path: string
  /** Call it once the runtime has let go of the files. */
  release: () => Promise<void>
}

/** The files of weights that a graph on this machine names, each named as the model is. It downloads nothing. */
export async function externalFiles({ model, sessionOptions }: OnnxOptions): Promise<string[]> {
  const onHub = model.startsWith('hf:')
  const path = onHub ? await cachedHubFile(model) : model
  if (!path || sessionOptions?.externalData) return []
  const locations = await readExternalFiles(path)
  return locations.map((one) => (onHub ? `${posix.dirname(model)}/${one}` : join(dirname(model), one)))
}

/** A model with its external data, where the runtime will load it. */
export async function fetchWholeModel(options: OnnxOptions, signal: AbortSignal): Promise<WholeModel> {
  const { model } = options
  const path = await resolveModelFile(model, signal)
  const inPlace = { path, release: async () => {} }
  if (!model.startsWith('hf:')) return inPlace

  const real = new Map([[basename(path), await realpath(path)]])
  for (const name of await externalFiles(options))
    real.set(name.slice(posix.dirname(model).length + 1), await realpath(await resolveModelFile(name, signal)))
  // The runtime refuses data that really lies outside the graph's folder, and Python spreads its blobs over many.
  const homes = [await realpath(dirname(path)), dirname(await realpath(path))]
  const atHome = [...real.values()].every((file) => homes.some((home) => file.startsWith(home + sep)))
  const mayLink = real.size === 1 || !(await hasSubgraphs(path))
  if (atHome && mayLink) return inPlace
  return gather(real, (await locate(model)).folder, basename(path), mayLink)
}

/** For their data, the runtime refuses every link, a hard one too. */
export async function hasSubgraphs(path: string): Promise<boolean> {
  return (await readOnnxNodes(path)).some(({ op }) => /^(If|Loop|Scan|SequenceMap|\w+Search)$/.test(op))
}

/** Hard links in one folder of the cache, or copies where links are refused or it cannot be written. */
export async function gather(
  files: Map<string, string>,
  cache: string,
  graph: string,
  mayLink: boolean,
): Promise<WholeModel> {
  await sweepTemporaries(cache, (name) => name === GATHERED)
  const beside = temporaryFor(join(cache, GATHERED))
  const folder = await mkdir(beside).then(
    () => beside,
    () => mkdtemp(join(tmpdir(), GATHERED)),
  )
  const release = (): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {})
  try {
    for (const [name, source] of files) {
      const target = join(folder, name)
      await mkdir(dirname(target), { recursive: true })
      const copy = (): Promise<void> => copyFile(source, target, constants.COPYFILE_FICLONE)
      await (mayLink ? link(source, target).catch(copy) : copy())
    }
  } catch (error) {
    await release()
    throw fileError('write', folder, error)
  }
  return { path: join(folder, graph), release }
}
