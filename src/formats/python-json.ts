import { parseJson } from './text-file.ts'

const STRING_OR_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g
const MARK = '\0NaN'

/** As `parseJson`, but also takes the bare `NaN`, `Infinity` and `-Infinity` that Python's json module writes. */
export function parsePythonJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    const stand: Record<string, string> = { NaN: JSON.stringify(MARK), Infinity: '1e999', '-Infinity': '-1e999' }
    const strict = text.replace(STRING_OR_WORD, (token) => (token.startsWith('"') ? token : stand[token]!))
    try {
      return JSON.parse(strict, (_key, value: unknown) => (value === MARK ? NaN : value))
    } catch {
      return parseJson(strict, place)
    }
  }
}
