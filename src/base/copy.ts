import { arrayKind, isTypedArray } from './tensor.ts'

/** An object whose keys stay in this order. Only a proxy can list "2" before "1". */
export function inOrder(entries: [string, unknown][]): Record<string, unknown> {
  const object = Object.fromEntries(entries)
  const keys = [...new Set(entries.map(([key]) => key))]
  if (Object.keys(object).every((key, at) => key === keys[at])) return object
  return new Proxy(object, {
    ownKeys: (target) => [
      ...new Set([...keys.filter((key) => Object.hasOwn(target, key)), ...Reflect.ownKeys(target)]),
    ],
  })
}

/**
 * A deep copy of what a backend is given, or gave. Unlike `structuredClone`, it keeps the order of keys and a Buffer's
 * methods, and it passes on as they are a function and an instance of a user's class, which no copy would do justice to.
 */
export function deepCopy<T>(value: T, within: readonly unknown[] = []): T {
  if (typeof value !== 'object' || value === null || within.includes(value)) return value
  // A Buffer's own `slice` is a view.
  if (isTypedArray(value))
    return (arrayKind(value) === 'Uint8Array' ? Uint8Array.prototype.slice.call(value) : value.slice()) as T
  const inner = [...within, value]
  const copy = (member: unknown): unknown => deepCopy(member, inner)
  if (Array.isArray(value)) return value.map(copy) as T
  if (value instanceof Map) return new Map(Array.from(value, ([key, member]) => [key, copy(member)])) as T
  if (value instanceof Set) return new Set(Array.from(value, copy)) as T
  if (value instanceof Date) return new Date(value) as T
  const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null
  return isPlain ? (inOrder(Object.entries(value).map(([key, member]) => [key, copy(member)])) as T) : value
}
