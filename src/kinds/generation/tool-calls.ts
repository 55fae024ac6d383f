import { isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { readJson, writeJson } from '../reply/json-value.ts'

/** What a server makes up anew for each call, or wraps it in. */
const NOT_THE_CALL = ['id', 'call_id', 'index', 'type', 'function']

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
  const spell = ({ name, arguments: given, ...others }: Record<string, unknown>): string => {
    const parts = [given, Object.keys(others).length > 0 ? others : undefined].filter((part) => part !== undefined)
    return `${typeof name === 'string' ? name : ''}(${parts.map(byValue).join(', ')})`
  }
  return kept.map(spell).join(', ')
}

/** Text that is no JSON is compared as it was written. */
function byValue(given: unknown): string {
  const text = typeof given === 'string' ? given : jsonOf(given)
  const value = readJson(text)
  return value === undefined ? text : writeJson(value)
}

/** `JSON.stringify` throws on a BigInt. */
function jsonOf(value: unknown): string {
  const marked = JSON.stringify(value, (_, one: unknown) => (typeof one === 'bigint' ? `\0${one}n` : one)) ?? ''
  return marked.replace(/"\\u0000(-?\d+)n"/g, '$1')
}
