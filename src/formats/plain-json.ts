import { isTypedArray } from '../base/tensor.ts'

/**
 * A copy that survives JSON unchanged. NaN and the infinities become the strings "NaN", "Infinity" and "-Infinity",
 * since JSON would turn them into `null`, which reads as 0. `Number()` brings them back.
 */
export function toPlainJson<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_key, item: unknown) => {
      if (typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item))) return String(item)
      if (isTypedArray(item)) return Array.from<number | bigint>(item)
      return item instanceof Map ? Object.fromEntries(item) : item
    }),
  ) as T
}
