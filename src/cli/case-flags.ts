import { GateInputError, isRecord } from '../base/errors.ts'
import { describeValue } from '../base/text.ts'
import type { Columns } from '../formats/cases/fields.ts'
import { parseJson } from '../formats/text-file.ts'

/** `state=passage+question,expected=label`, where `expected=` leaves that unread. JSON suits names that hold those marks. */
export function parseColumns(where: string, text: string): Columns {
  const place = `${where}: --columns`
  const json = text.startsWith('{') ? parseJson(text, place) : undefined
  if (isRecord(json)) return json
  const pairs = text.split(',').map((pair): [string, unknown] => {
    const [, role, fields] = /^\s*(\w+)\s*=(.*)$/s.exec(pair) ?? []
    if (!role)
      throw new GateInputError(`${place} takes pairs such as state=review,expected=stars, not ${describeValue(pair)}`)
    const names = fields!.split('+').map((name) => name.trim())
    return [role, names.length > 1 ? names : names[0] || false]
  })
  const twice = pairs.find(([role], at) => pairs.findIndex(([other]) => other === role) < at)
  if (twice) throw new GateInputError(`${place} names ${twice[0]} twice. Join several fields with +.`)
  return Object.fromEntries(pairs)
}

/** Two or more keys have a comma between them, so anything else is a file. */
export const parseOptions = (text: string): string[] | string =>
  text.includes(',') ? text.split(',').map((key) => key.trim()) : text

/** `a=1,b=2:3`. A name may hold a colon, as TensorFlow's do. */
export function parseNumbers(place: string, text: string | undefined): Record<string, number[]> | undefined {
  const pairs = text?.split(',').map((pair): [string, number[]] => {
    const [, name, values = ''] = /^(.+)=(.*)$/s.exec(pair.trim()) ?? []
    const numbers = values.split(':').map((value) => (value.trim() ? Number(value) : NaN))
    if (!numbers.every(Number.isFinite))
      throw new GateInputError(`${place} takes pairs such as name=1:8, not ${describeValue(pair)}`)
    return [name!, numbers]
  })
  const twice = pairs?.find(([name], at) => pairs.findIndex(([other]) => other === name) < at)
  if (twice) throw new GateInputError(`${place} names ${describeValue(twice[0])} twice`)
  return pairs && Object.fromEntries(pairs)
}
