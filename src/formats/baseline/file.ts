import { readFile } from 'node:fs/promises'
import { isRecord, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { Pixels } from '../../kinds/image/pixels.ts'
import { fileError, showPath } from '../files.ts'
import { encodePng, readPngNote } from '../image/png.ts'
import { readText } from '../text-file.ts'
import { checkVersion } from '../version.ts'
import { type Baseline, packValue, unpackValue } from './value.ts'

const FORMAT = 'vitest-model-gates baseline'
const VERSION = 1

/** An image is a PNG that any viewer shows, with the rest in a text chunk. Everything else is JSON. */
export function encodeBaseline({ name, kind, madeBy, value }: Baseline): Buffer {
  const header = { format: FORMAT, format_version: VERSION, name, kind, made_by: madeBy }
  if (kind !== 'image') return Buffer.from(`${layOut({ ...header, ...packValue(value) }, '')}\n`)
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return encodePng(value as Pixels, { [FORMAT]: JSON.stringify(header).replace(/[^ -~]/g, escape) })
}

/** `undefined` when there is no such file. A file of a newer format throws, so that it is never overwritten. */
export async function readBaseline(path: string): Promise<Baseline | { damage: string } | undefined> {
  let bytes: Buffer
  try {
    bytes = await readFile(path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw fileError('read', path, error)
  }

  const isImage = path.endsWith('.png')
  let stored: unknown
  try {
    stored = JSON.parse(isImage ? (readPngNote(bytes, FORMAT) ?? 'null') : await readText(path))
  } catch (error) {
    return { damage: printable(messageOf(error), 120) }
  }
  const {
    format,
    format_version: version,
    name,
    kind,
    made_by: madeBy,
    value,
    behind,
  } = isRecord(stored) ? stored : ({} as never)
  if (typeof version === 'number' && version > VERSION) checkVersion(showPath(path), version, VERSION)
  if (format !== FORMAT || version !== VERSION || typeof name !== 'string' || typeof kind !== 'string') {
    return { damage: 'it has no baseline header' }
  }
  try {
    return { name, kind, madeBy, value: isImage ? bytes : unpackValue({ value, behind }) }
  } catch (error) {
    return { damage: printable(messageOf(error), 120) }
  }
}

/** JSON with a line for each member, except that a list of numbers stays on one. */
function layOut(value: unknown, indent: string): string {
  const isList = Array.isArray(value)
  if (!isList && !isRecord(value)) return JSON.stringify(value) ?? 'null'
  const members = Object.entries(value).filter(([, member]) => isList || member !== undefined)
  const parts = members.map(
    ([key, member]) => (isList ? '' : `${JSON.stringify(key)}: `) + layOut(member, `${indent}  `),
  )
  const [open, close] = isList ? '[]' : '{}'
  if (parts.length === 0 || (isList && typeof value[0] === 'number')) return `${open}${parts.join(', ')}${close}`
  return `${open}\n${parts.map((part) => `${indent}  ${part}`).join(',\n')}\n${indent}${close}`
}
