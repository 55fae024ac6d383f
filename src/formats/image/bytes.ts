import { readFile } from 'node:fs/promises'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../../kinds/flaw.ts'
import { fileError } from '../files.ts'

/** An encoded image, given as bytes, a data URL or a path. An address on the web is never fetched. */
export async function imageBytes(source: unknown): Promise<Buffer | Flaw> {
  const type = arrayKind(source as object)
  if (type === 'ArrayBuffer') return Buffer.from(source as ArrayBuffer)
  if (type === 'Uint8Array') {
    const { buffer, byteOffset, byteLength } = source as Uint8Array
    return Buffer.from(buffer, byteOffset, byteLength)
  }
  const name = typeof source === 'string' || source instanceof URL ? String(source) : ''
  if (!name || /^https?:/i.test(name)) {
    const expected = 'a path, a data URL, encoded bytes or { data, width, height }'
    return { flaw: `must be ${expected}, not ${describeValue(source)}`, wrongType: true }
  }
  if (!name.startsWith('data:')) {
    return readFile(source as string | URL).catch((error: unknown) => {
      throw fileError('read', name, error)
    })
  }
  const header = /^data:[^,]*;base64,/.exec(name)?.[0]
  if (header) return Buffer.from(name.slice(header.length), 'base64')
  // For any other data URL, such as an SVG's, `fetch` only decodes.
  return fetch(name).then(
    async (response) => Buffer.from(await response.arrayBuffer()),
    () => ({ flaw: 'is a malformed data URL' }),
  )
}
