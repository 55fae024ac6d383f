import { isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

/** What a server makes up anew for each call, or wraps it in. */
const NOT_THE_CALL = ['id', 'call_id', 'index', 'type', 'function']
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g

/** Each call without its id, in the shape that it is read from. */
export function keptCalls(calls: unknown): unknown {
  const keep = (call: unknown): unknown => {
    if (!isRecord(call)) return call
    const own = Object.entries(call).filter(([name]) => !NOT_THE_CALL.includes(name))
    return { ...Object.fromEntries(own), ...(isRecord(call.function) && call.function) }
  }
  return Array.isArray(calls) ? calls.map(keep) : calls
}

/** Calls as text that is equal when they name the same tools with the same values, in order. `''` for none. */
export function readToolCalls(calls: unknown): string | Flaw {
  if (calls == null) return ''
  const kept = keptCalls(calls)
  if (!Array.isArray(kept) || !kept.every(isRecord)) return { flaw: `has ${describeValue(calls)} as its tool_calls` }
  const spell = ({ name, ...rest }: Record<string, unknown>): string => {
    const { arguments: given, ...others } = rest
    const values = Object.keys(others).length === 0 ? parsed(given) : { ...rest, arguments: parsed(given) }
    return `${typeof name === 'string' ? name : ''}(${JSON.stringify(values, inKeyOrder) ?? ''})`
  }
  return kept.map(spell).join(', ')
}

/** Arguments that are no JSON are compared as they were written. */
function parsed(given: unknown): unknown {
  if (typeof given !== 'string') return given
  // JSON.parse would round a long id to its neighbour's.
  const isLong = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
  try {
    return JSON.parse(given.replace(STRING_OR_NUMBER, (token) => (isLong(token) ? `"${token}n"` : token)))
  } catch {
    return given
  }
}

function inKeyOrder(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}n`
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value
}
