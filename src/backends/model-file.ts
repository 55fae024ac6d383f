import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { fileError } from '../formats/files.ts'
import { downloadFromHub } from './hub/download.ts'

/** The local path of a file given as a path or as `hf:owner/repo/path/to/file`. The latter is downloaded once. */
export async function resolveModelFile(model: string, signal?: AbortSignal): Promise<string> {
  if (model.startsWith('hf:')) return downloadFromHub(model, signal)
  await stat(model).catch((error: unknown) => {
    throw fileError('read', model, error)
  })
  return resolve(model)
}
