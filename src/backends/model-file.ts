import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { isRecord } from '../base/errors.ts'
import { fileError } from '../formats/files.ts'
import { readJson } from '../formats/text-file.ts'
import { downloadFromHub, downloadIfPresent } from './hub/download.ts'

/** The local path of a file given as a path or as `hf:owner/repo/path/to/file`. The latter is downloaded once. */
export async function resolveModelFile(model: string, signal?: AbortSignal): Promise<string> {
  if (model.startsWith('hf:')) return downloadFromHub(model, signal)
  await stat(model).catch((error: unknown) => {
    throw fileError('read', model, error)
  })
  return resolve(model)
}

/**
 * Finds a file that goes with a model, such as its config.json, and names it as the model is named. It stands beside
 * the model, or above an `onnx` folder, where exporters put the graph.
 */
export async function findBeside(model: string, name: string, signal?: AbortSignal): Promise<string | undefined> {
  const folder = dirname(model)
  for (const place of basename(folder) === 'onnx' ? [dirname(folder), folder] : [folder]) {
    const file = model.startsWith('hf:') ? `${place}/${name}` : join(place, name)
    if (model.startsWith('hf:') ? await downloadIfPresent(file, signal) : existsSync(file)) return file
  }
  return undefined
}

/** The JSON object in such a file, or an empty one when there is none. */
export async function readBeside(model: string, name: string, signal?: AbortSignal): Promise<Record<string, unknown>> {
  const file = await findBeside(model, name, signal)
  const json = file && (await readJson(await resolveModelFile(file, signal)))
  return isRecord(json) ? json : {}
}
