import { constants } from 'node:buffer'
import { type FileHandle, open } from 'node:fs/promises'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is } from '../../base/options.ts'
import { formatCount } from '../../base/text.ts'
import { fileError } from '../files.ts'
import { malformed, type ModelTensor, showTensor } from './model.ts'

/** One read of more than 2 GiB aborts the process on some versions of Node. */
const MAX_READ_BYTES = 2 ** 30

export interface OpenFile {
  path: string
  handle: FileHandle
  byteLength: number
  /** The first bytes, by which a format is told. */
  start: Buffer
}

/** Opens a model's file for the length of `use`, once it is known to be neither empty nor a stand-in for the real one. */
export async function withModelFile<T>(path: string, use: (file: OpenFile) => T | Promise<T>): Promise<T> {
  return withHandle(path, async (handle) => {
    const { size: byteLength } = await handle.stat()
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(64), 0, 64, 0)
    const start = buffer.subarray(0, bytesRead)
    if (bytesRead === 0) throw malformed(path, 'it is empty')
    if (/^(\uFEFF)?version https:\/\/git-lfs/.test(start.toString())) {
      throw malformed(path, 'it is a Git LFS pointer, not the model. Run: git lfs pull')
    }
    if (/^\s*<(!doctype|html)/i.test(start.toString())) {
      throw malformed(path, 'it is a web page, not the model. Download the file itself')
    }
    return use({ path, handle, byteLength, start })
  })
}

/** Exactly `length` bytes from `offset`, in a buffer of their own, which any typed array can view. */
export function readRange(path: string, offset: number, length: number): Promise<Uint8Array> {
  return withHandle(path, async (handle) => {
    const bytes = new Uint8Array(length)
    for (let done = 0; done < length;) {
      const { bytesRead } = await handle.read(bytes, done, Math.min(length - done, MAX_READ_BYTES), offset + done)
      if (bytesRead === 0) throw malformed(path, `it is cut short at byte ${formatCount(offset + done)}`)
      done += bytesRead
    }
    return bytes
  })
}

/** A tensor's bytes as they lie on disk, or those from `start` up to `end` within it. */
export async function readTensorBytes(
  tensor: ModelTensor,
  range: { start?: number; end?: number } = {},
): Promise<Uint8Array> {
  checkOptions('readTensorBytes', range, { start: is.count, end: is.count })
  const { start = 0, end = tensor.byteLength } = range
  const size = `${showTensor(tensor.name)} has ${formatCount(tensor.byteLength)} bytes`
  if (start > end || end > tensor.byteLength) {
    throw new GateInputError(`readTensorBytes: cannot read from ${start} to ${end}: ${size}`)
  }
  if (end - start > constants.MAX_LENGTH) {
    throw new GateInputError(`readTensorBytes: ${size}, more than one array holds. Read it in parts, by start and end`)
  }
  return readRange(tensor.path, tensor.offset + start, end - start)
}

async function withHandle<T>(path: string, use: (handle: FileHandle) => Promise<T>): Promise<T> {
  let handle: FileHandle | undefined
  try {
    handle = await open(path)
    return await use(handle)
  } catch (error) {
    throw fileError('read', path, error)
  } finally {
    await handle?.close()
  }
}
