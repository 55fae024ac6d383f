// Faults that suit any kind.
import type { Fault } from './kind.ts'

/** In the first output only: a gate must not need more. */
export function inFirst<Value>(fault: Fault<Value>): Fault<Value> {
  let calls = 0
  return (healthy) => (calls++ === 0 ? fault(healthy) : healthy)
}

/** Each output gives way to the last one before it that has its shape. */
export function swappedRows<Value>(shapeOf: (value: Value) => unknown = () => 0): Fault<Value> {
  const previous = new Map<unknown, Value>()
  return (healthy) => {
    const earlier = previous.get(shapeOf(healthy)) ?? healthy
    // A backend may write its next row into the same buffer.
    previous.set(shapeOf(healthy), structuredClone(healthy))
    return earlier
  }
}
