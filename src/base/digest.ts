import { arrayKind, isTypedArray } from './tensor.ts'

const number = new Float64Array(1)
const halves = new Int32Array(number.buffer)

export interface Digest {
  /** Ten letters and digits. */
  text: string
  /** How many numbers and texts the value holds. */
  size: number
}

export interface DigestOptions {
  /** Members for which it holds do not count. */
  skips?: (name: string, member: unknown) => boolean
  /** A longer array of numbers counts by about this many, evenly spread. */
  mostNumbers?: number
}

/**
 * Shows that a value has changed, without holding it. It is not cryptographic, since it must be quick on many small
 * values and need nothing of Node.
 */
export function digestOf(value: unknown, { skips, mostNumbers = Infinity }: DigestOptions = {}): Digest {
  let [low, high, size] = [1, 2, 0]
  const open = new Set<object>()

  function mix(word: number): void {
    low = Math.imul(low ^ word, 0x9e3779b1)
    low ^= low >>> 15
    high = Math.imul(high + word, 0x85ebca6b)
    high ^= high >>> 13
  }
  function addText(text: string): void {
    mix(text.length)
    for (let at = 0; at < text.length; at++) mix(text.charCodeAt(at))
  }
  function addNumber(one: number): void {
    // -0 is 0, and every NaN is alike.
    number[0] = one === one ? one + 0 : Number.MAX_VALUE
    mix(halves[0]!)
    mix(halves[1]!)
  }
  function addList(list: ArrayLike<unknown>, step: number): void {
    mix(list.length)
    for (let at = 0; at < list.length; at += step) {
      const item = list[at]
      if (typeof item === 'number') addNumber(item)
      else add(item)
    }
    if (typeof list[0] === 'number') size += list.length
  }
  function add(one: unknown): void {
    if (typeof one !== 'object' || one === null) {
      size++
      if (typeof one === 'number') return addNumber(one)
      return addText(typeof one === 'function' ? 'a function' : String(one))
    }
    if (open.has(one)) return
    open.add(one)
    if (isTypedArray(one) || Array.isArray(one)) {
      // An odd step, so that it does not keep to one channel or column.
      addList(one, typeof one[0] === 'number' ? Math.ceil(one.length / mostNumbers) | 1 : 1)
    } else if (arrayKind(one) === 'RegExp') addText((one as RegExp).toString())
    else {
      for (const [name, member] of arrayKind(one) === 'Map' ? (one as Map<unknown, unknown>) : Object.entries(one)) {
        if (member === undefined || skips?.(String(name), member)) continue
        addText(String(name))
        add(member)
      }
      mix(-1)
    }
    open.delete(one)
  }

  add(value)
  mix(low)
  mix(high)
  const part = (word: number): string => ((word >>> 0) % 36 ** 5).toString(36).padStart(5, '0')
  return { text: part(low) + part(high), size }
}
