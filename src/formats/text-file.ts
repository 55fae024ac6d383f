import { createReadStream } from 'node:fs'
import { GateInputError, messageOf } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { fileError, showPath } from './files.ts'

export interface Line {
  /** From 1. */
  number: number
  text: string
}

/** A text file, whole. It may be UTF-8 or UTF-16, with or without a byte-order mark. */
export async function readText(path: string): Promise<string> {
  let text = ''
  for await (const chunk of decodeChunks(path)) text += chunk
  return text
}

/** As `readText`, for bytes that are already in memory. */
export function decodeText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
}

/** Streams the lines that are not blank, whatever the encoding and the line ends. With `mayBeCut`, it may end within a character. */
export async function* readLines(path: string, { mayBeCut = false } = {}): AsyncGenerator<Line> {
  let number = 0
  let rest = ''
  function* take(text: string): Generator<Line> {
    // A carriage return at the very end waits: its line feed may be in the next chunk.
    const lines = text.split(/\r*\n|\r(?!\r*$)/)
    rest = lines.pop()!
    for (const line of lines) {
      number++
      // `trim` also drops the byte-order mark that joining two files leaves in the middle.
      if (line.trim()) yield { number, text: line.trim() }
    }
  }
  for await (const chunk of decodeChunks(path, mayBeCut)) {
    rest += chunk
    // Searching a long line again for each of its chunks would be quadratic.
    if (/[\r\n]/.test(chunk)) for (const line of take(rest)) yield line
  }
  yield* take(`${rest}\n`)
}

/** `JSON.parse`, with an error that names `place`, such as "cases.jsonl line 3". */
export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new GateInputError(`${place} is not valid JSON: ${printable(messageOf(error), 160)}`)
  }
}

export async function readJson(path: string): Promise<unknown> {
  return parseJson(await readText(path), showPath(path))
}

async function* decodeChunks(path: string, mayBeCut = false): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined
  try {
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(encodingOf(chunk), { fatal: true })
      yield decoder.decode(chunk, { stream: true })
    }
    if (decoder && !mayBeCut) yield decoder.decode()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw fileError('read', path, error)
    }
    throw new GateInputError(`${showPath(path)} is not ${decoder!.encoding.toUpperCase()} text. Save it as UTF-8.`)
  }
}

// Without a mark, UTF-16 shows in the zero byte of a first ASCII character.
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be'
  return 'utf-8'
}
