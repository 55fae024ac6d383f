// A case's options, as a row, a gate or a model lists them.
import { extname } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, rule } from '../../base/options.ts'
import { describeValue, distinctNames, printable } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { readText } from '../text-file.ts'
import { parseExactly } from './json.ts'

/** Keys, pairs of a key and its description, or an object of descriptions by key. */
export type OptionList = readonly (string | readonly (string | null)[])[] | Readonly<Record<string, string | null>>

export interface Option {
  key: string
  /** The description, or else the key, trimmed. */
  label: string
  /** On the second `crane`, whose key is `crane (2)`: the name that it shares. */
  repeats?: string
}

export const isKey = rule(
  'a non-empty string',
  (value) => Number.isFinite(value) || (typeof value === 'string' && value.trim() !== ''),
)

export function readOptions(options: unknown, place: string): Option[] {
  const items: unknown = isRecord(options) ? Object.entries(options) : options
  if (!Array.isArray(items) || items.length < 2) {
    throw new GateInputError(
      `${place}: options must be two or more keys or [key, description] pairs, not ${describeValue(options)}`,
    )
  }
  const read = Array.from(items, (item: unknown, at): Option => {
    const [given, description = null, ...rest] = (Array.isArray(item) ? item : [item]) as unknown[]
    if (isKey(given)) checkValue(`${place}: the key of option ${at + 1}`, given, isKey)
    const key = String(given)
    if ((description !== null && typeof description !== 'string') || rest.length > 0) {
      throw new GateInputError(`${place}: the option ${printable(key)} must have one description, a string or null`)
    }
    return { key, label: description?.trim() || key.trim() }
  })
  const keys = read.map(({ key }) => key)
  const { size } = new Set(keys)
  if (size === keys.length) return read

  // Classes may share a name, as two of ImageNet's do. A key that has a description is there to tell options apart.
  const distinct = distinctNames(keys)
  const twice = keys.find((key, at) => key !== distinct[at])!
  if (size < 2 || items.some(Array.isArray))
    throw new GateInputError(`${place} has the option ${printable(twice)} twice`)
  return read.map((one, at) =>
    one.key === distinct[at] ? one : { key: distinct[at]!, label: one.label, repeats: one.key },
  )
}

/** A file of options: JSON, or else a name on each line. */
export async function readOptionsFile(path: string): Promise<Option[]> {
  const [text, name] = [await readText(path), showPath(path)]
  if (extname(path).toLowerCase() === '.json') return readOptions(parseExactly(text, name), name)
  // A blank line in the middle would move every later class, so it is refused.
  return readOptions(
    text
      .trim()
      .split(/\r*\n|\r/)
      .map((line) => line.trim()),
    name,
  )
}
