import { existsSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { readLines } from '../../formats/text-file.ts'
import { checkVersion } from '../../formats/version.ts'
import type { Device } from '../device.ts'
import { isProvenance, type Provenance } from '../provenance.ts'
import { type Entry, isKey } from './answers.ts'

const FORMAT = 'vitest-model-gates recording'
const VERSION = 1

/** The first line of a recording. It also has the backend's other facts, such as `context_size`. */
export interface Header {
  backend: string
  made_by: Provenance
  abilities: string[]
  device?: Device | undefined
  /** Absent from the first release's recordings, whose entries have no `behind`. */
  keeps_behind?: true
}

export interface Contents {
  header: Header
  /** Of two lines with one key, the later counts. */
  entries: Map<string, Entry>
  /** The first line that a write left unfinished. */
  cutLine?: number
  /** A line can be added to the file as it is. */
  tidy: boolean
}

const ENTRY_START = '{"key":"'
/** A line that lacked its end has had the next one added to it. */
const BEFORE_ENTRY = /(?=\{"key":"[\da-f]{32}","call":")/

/** `undefined` when there is no file, or an empty one. Any file that is no recording throws. */
export async function readRecording(path: string): Promise<Contents | undefined> {
  if (!existsSync(path)) return undefined
  let found: Contents | undefined
  for await (const { number, text } of readLines(path, { mayBeCut: true })) {
    const whole = parsed(text)
    for (const piece of whole === undefined ? text.split(BEFORE_ENTRY) : [text]) {
      const value = whole ?? parsed(piece)
      if (!found) found = { header: readHeader(path, value, piece), entries: new Map(), tidy: true }
      else if (isRecord(value) && isKey(value.key)) found.entries.set(value.key, value as unknown as Entry)
      else if (value === undefined && ENTRY_START.startsWith(piece.slice(0, ENTRY_START.length)))
        found.cutLine ??= number
      else {
        const place = `${showPath(path)} line ${number}`
        throw new GateInputError(`${place} is not a recorded answer. Delete the line, and record it again.`)
      }
    }
    if (whole === undefined) found!.tidy = false
  }
  return found && { ...found, tidy: found.tidy && (await takesALine(path)) }
}

export function recordingText({ header, entries }: Pick<Contents, 'header' | 'entries'>): string {
  const lines = [{ format: FORMAT, format_version: VERSION, ...header }, ...entries.values()]
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('')
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** It ends in a line feed, and is not UTF-16. */
async function takesALine(path: string): Promise<boolean> {
  const file = await open(path)
  try {
    const { buffer } = await file.read(Buffer.alloc(2), 0, 2, (await file.stat()).size - 2)
    return buffer[0] !== 0 && buffer[1] === 0x0a
  } finally {
    await file.close()
  }
}

function readHeader(path: string, line: unknown, text: string): Header {
  const file = showPath(path)
  const isOurs = isRecord(line) ? line.format === FORMAT : text.includes(FORMAT)
  if (!isOurs) throw new GateInputError(`${file} is not a recording. Name another file.`)
  if (isRecord(line) && typeof line.format_version === 'number') checkVersion(file, line.format_version, VERSION)
  if (
    !isRecord(line) ||
    line.format_version !== VERSION ||
    !isProvenance(line.made_by) ||
    !Array.isArray(line.abilities)
  )
    throw new GateInputError(`the first line of ${file} is damaged. Restore the file, or delete it and record again.`)
  return line as unknown as Header
}
