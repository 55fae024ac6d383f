import { createHash } from 'node:crypto'
import { arrayKind, isTypedArray } from '../../base/tensor.ts'

export interface Fingerprint {
  /** The lengths of its lists of numbers. */
  shape: string
  digest: string
}

/** Of a case or an output: JSON, with typed arrays and Maps. */
export function fingerprintOf(value: unknown): Fingerprint {
  const hash = createHash('sha256')
  const lengths: number[] = []
  // An update costs far more than a few characters do.
  let text = ''
  function add(one: unknown): void {
    if (Array.isArray(one) && one.length > 0 && one.every((item) => typeof item === 'number')) {
      add(Float64Array.from(one))
    } else if (isTypedArray(one)) {
      lengths.push(one.length)
      // Adding 0 makes -0 the same value as 0.
      hash
        .update(`${text}${one.length}:`)
        .update(arrayKind(one).startsWith('Float') ? (one as Float32Array).map((x) => x + 0) : one)
      text = ''
    } else if (typeof one === 'object' && one !== null) {
      text += '{'
      for (const entry of arrayKind(one) === 'Map' ? (one as Map<unknown, unknown>) : Object.entries(one))
        entry.forEach(add)
      text += '}'
    } else {
      text += `${typeof one === 'string' ? JSON.stringify(one) : String(one)},`
    }
  }
  add(value)
  return { shape: lengths.join(), digest: hash.update(text).digest('hex').slice(0, 16) }
}
