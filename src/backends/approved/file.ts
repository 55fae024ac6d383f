// JSON Lines, sorted, with one answer a line. A header says what made the answers below it. There is one, unless an
// earlier approval made answers that the last did not ask for.
import { existsSync } from 'node:fs'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { readLines } from '../../formats/text-file.ts'
import { checkVersion } from '../../formats/version.ts'
import type { Device } from '../device.ts'
import { isProvenance, type Provenance } from '../provenance.ts'
import { type Entry, isKey } from '../recorded/answers.ts'
import { parsed } from '../recorded/lines.ts'
import type { Kept, Stored } from '../recorded/outputs.ts'

const FORMAT = 'vitest-model-gates approved answers'
const VERSION = 1

/** It also has the backend's other facts, such as `labels`. */
export interface ApprovedHeader {
  backend: string
  made_by: Provenance
  processor: string
  device?: Device | undefined
  abilities: string[]
}

/** A large output is in the `.data` folder under `data`, a hash of its content, so that its line changes with it. */
export type StoredPart = Stored & { data?: string }

export interface AnswerLine extends StoredPart {
  /** The start of the input, for the reader of a diff. */
  input: string
  call: string
  /** A hash of the call and its whole input. */
  key: string
  does_not_fit?: string
  behind?: StoredPart
}

export interface ApprovedSection {
  header: ApprovedHeader
  lines: Map<string, AnswerLine>
}

/**
 * The latest approval comes first. `damage` names the first line that cannot be used, which only a new approval gets past.
 * A file of another kind, or of a newer release, throws.
 */
export async function readApproved(
  path: string,
): Promise<{ sections: ApprovedSection[]; damage?: string | undefined }> {
  const sections: ApprovedSection[] = []
  const keys = new Set<string>()
  let damage: string | undefined
  let isOurs = false
  for await (const { number, text } of existsSync(path) ? readLines(path, { mayBeCut: true }) : []) {
    const line = parsed(text)
    isOurs ||= isRecord(line) ? line.format === FORMAT : text.includes(FORMAT)
    // A conflict in the first line puts git's marker before it.
    if (!isOurs && !text.startsWith('<<<<<<<')) {
      throw new GateInputError(`${showPath(path)} is not a file of approved answers. Name another file.`)
    }
    if (isRecord(line) && line.format === FORMAT && typeof line.format_version === 'number')
      checkVersion(showPath(path), line.format_version, VERSION)

    if (isHeader(line)) {
      const { format: _, format_version: __, ...header } = line
      sections.push({ header, lines: new Map() })
    } else if (!isLine(line) || sections.length === 0) damage ??= `line ${number} is not an answer`
    else if (keys.has(line.key)) damage ??= `line ${number} is a second answer to one input`
    else {
      keys.add(line.key)
      sections.at(-1)!.lines.set(line.key, line)
    }
  }
  return { sections, damage }
}

/** The same answers give the same text, whatever the order of the cases, so that a diff shows only what changed. */
export function approvedText(sections: ApprovedSection[]): string {
  const place = ({ input, call, key }: AnswerLine): string => `${input}\0${call}\0${key}`
  return sections
    .flatMap(({ header, lines }) => [
      { format: FORMAT, format_version: VERSION, ...header },
      ...[...lines.values()].sort((a, b) => (place(a) < place(b) ? -1 : 1)),
    ])
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('')
}

/** As `replaying` takes it: the key of a large part names its file. */
export function entryOf(line: AnswerLine): Entry {
  const kept = (part: StoredPart): Kept => ({ ...part, key: part.data ?? line.key })
  return { ...line, ...kept(line), behind: line.behind && kept(line.behind) } as Entry
}

function isHeader(line: unknown): line is ApprovedHeader & { format: string; format_version: number } {
  if (!isRecord(line) || line.format !== FORMAT || line.format_version !== VERSION) return false
  const named = typeof line.backend === 'string' && typeof line.processor === 'string'
  return named && isProvenance(line.made_by) && Array.isArray(line.abilities)
}

function isLine(line: unknown): line is AnswerLine {
  const isPart = (part: unknown): boolean => isRecord(part) && ('bytes' in part ? isKey(part.data) : 'output' in part)
  if (!isRecord(line) || !isKey(line.key) || typeof line.input !== 'string') return false
  return (typeof line.does_not_fit === 'string' || isPart(line)) && (line.behind === undefined || isPart(line.behind))
}

/** Such a line stands beside an input's answer, and is not counted as one. */
export const holdsTokens = ({ call }: AnswerLine): boolean => ['inputTokens', 'tokenize', 'detokenize'].includes(call)
