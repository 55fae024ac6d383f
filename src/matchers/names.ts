import { readdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Every matcher, from its file's name, for the code that must know them without loading them. */
export const MATCHER_NAMES: string[] = readdirSync(dirname(fileURLToPath(import.meta.url)))
  .flatMap((file) => /^to-[a-z\d-]+(?=\.[jt]s$)/.exec(file) ?? [])
  .map((name) => name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()))

export const SUITE_NAMES: string[] = [
  'describeBackendAgreement',
  'describeBackendContract',
  'describeCompression',
  'describeLongContextRecall',
  'describeSharedDocument',
]

/** A test file's source, or '' when it names no matcher and no suite. */
export function sourceWithGates(path: string): string {
  try {
    const source = readFileSync(path, 'utf8')
    return [...MATCHER_NAMES, ...SUITE_NAMES].some((name) => source.includes(name)) ? source : ''
  } catch {
    // A virtual module has no file.
    return ''
  }
}
