// JSON by value. `JSON.parse` would round a long id, or a long fraction, to its neighbour's.
import { isRecord } from '../../base/errors.ts'

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g

/** A value in which each string and number is the text that spells it, so that the two can be told apart. */
export type Spelled = string | boolean | null | Spelled[] | { [key: string]: Spelled }

/** `undefined` when the text is no JSON. */
export function readJson(text: string): Spelled | undefined {
  try {
    JSON.parse(text)
  } catch {
    return undefined
  }
  const spell = (token: string): string => (token[0] === '"' ? JSON.stringify(JSON.parse(token)) : plainNumber(token))
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => JSON.stringify(spell(token)))) as Spelled
}

/** JSON text that is equal for equal values, whatever their spacing and the order of their keys. */
export function writeJson(value: Spelled): string {
  if (Array.isArray(value)) return `[${value.map(writeJson).join(',')}]`
  if (!isRecord(value)) return String(value)
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))
  return `{${members.map(([key, member]) => `${key}:${writeJson(member)}`).join(',')}}`
}

/** The first place in which two values differ, as in `.items[2].price`, with what each has there. */
export function firstChange(one: Spelled | undefined, other: Spelled | undefined, path = ''): ValueChange | undefined {
  const show = (value: Spelled | undefined): string => (value === undefined ? 'nothing' : writeJson(value))
  if (show(one) === show(other)) return undefined
  const inBoth = Array.isArray(one) ? Array.isArray(other) : isRecord(one) && isRecord(other)
  if (!inBoth) return { path, values: [show(one), show(other)] }
  const [ours, theirs] = [new Map(Object.entries(one!)), new Map(Object.entries(other!))]
  for (const key of new Set([...ours.keys(), ...theirs.keys()])) {
    const step = Array.isArray(one) ? `[${key}]` : `.${key.slice(1, -1)}`
    const change = firstChange(ours.get(key) as Spelled, theirs.get(key) as Spelled, path + step)
    if (change) return change
  }
  return undefined
}

export interface ValueChange {
  path: string
  values: [string, string]
}

/** One spelling for each number, with all its digits: `1.50`, `15e-1` and `1.5` are one. */
function plainNumber(token: string): string {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(token)!
  const all = (whole! + fraction).replace(/^0+/, '')
  const digits = all.replace(/0+$/, '')
  if (digits === '') return '0'
  const point = all.length - fraction.length + Number(exponent)
  if (Math.abs(point) > 40) return `${sign}0.${digits}e${point}`
  if (point <= 0) return `${sign}0.${'0'.repeat(-point)}${digits}`
  const rest = digits.slice(point)
  return `${sign}${digits.slice(0, point).padEnd(point, '0')}${rest && `.${rest}`}`
}
