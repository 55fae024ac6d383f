import { isRecord, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { malformed } from '../model/model.ts'

/** The format's own limit for a header. An index is held to it too. */
export const MAX_JSON_BYTES = 100_000_000

/** Parses an object, and refuses the repeated keys that `JSON.parse` would hide. `what` is as in "its header". */
export function parseStrictObject(text: string, path: string, what: string): Record<string, unknown> {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw malformed(path, `${what} is not valid JSON: ${printable(messageOf(error), 160)}`)
  }
  if (!isRecord(value)) throw malformed(path, `${what} is not a JSON object`)
  const repeated = repeatedKey(text)
  if (repeated !== undefined) throw malformed(path, `${what} repeats the key "${printable(repeated, 100)}"`)
  return value
}

// The text is valid JSON, so outside a string a colon always follows a key.
function repeatedKey(text: string): string | undefined {
  const objects: Set<string>[] = []
  let start = 0
  let end = 0
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    if (character === '{') objects.push(new Set())
    else if (character === '}') objects.pop()
    else if (character === '"') {
      start = at++
      while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1
      end = at + 1
    } else if (character === ':') {
      const key = JSON.parse(text.slice(start, end)) as string
      const keys = objects.at(-1)!
      if (keys.has(key)) return key
      keys.add(key)
    }
  }
  return undefined
}
