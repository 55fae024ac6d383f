import { stat } from 'node:fs/promises'
import { extname } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { fileError, showPath } from '../files.ts'
import type { CaseRows } from './case.ts'
import type { Wanted } from './fields.ts'
import { readJsonRows } from './json.ts'

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch((error: unknown) => Promise.reject(fileError('read', path, error)))).isDirectory()
}

/** A file's extension gives its format. Any that is not known is JSON. */
export async function readRows(path: string, wanted: Wanted): Promise<CaseRows> {
  const extension = extname(path).slice(1).toLowerCase()
  const name = showPath(path)
  if (['csv', 'tsv', 'tab'].includes(extension)) return (await import('./sheet.ts')).readSheet(path, wanted)
  if (['parquet', 'pq'].includes(extension)) return (await import('./parquet.ts')).readParquet(path, wanted)
  if (['xlsx', 'xls', 'ods', 'numbers'].includes(extension))
    throw new GateInputError(`${name} is a workbook. Save its sheet as CSV.`)
  if (wanted.tensors && ['npz', 'npy', 'safetensors', 'pb'].includes(extension))
    return { name, rows: [path], place: () => name, folder: '.', notes: [] }
  return readJsonRows(path)
}
