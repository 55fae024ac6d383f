import { sameBytes } from '../../formats/raw-bytes.ts'

/** How the bytes that came back differ from those that went in. */
export interface ByteDifference {
  firstOffset: number
  /** A missing or extra byte counts as one. */
  differingBytes: number
  inputLength: number
  outputLength: number
}

const STEP = 4096

export function findDifference(input: Uint8Array, output: Uint8Array): ByteDifference | undefined {
  if (sameBytes(input, output)) return undefined
  const shared = Math.min(input.length, output.length)
  let firstOffset = shared
  let differingBytes = Math.abs(input.length - output.length)
  for (let start = 0; start < shared; start += STEP) {
    const end = Math.min(start + STEP, shared)
    if (sameBytes(input.subarray(start, end), output.subarray(start, end))) continue
    for (let at = start; at < end; at++) {
      if (input[at] === output[at]) continue
      if (at < firstOffset) firstOffset = at
      differingBytes++
    }
  }
  return { firstOffset, differingBytes, inputLength: input.length, outputLength: output.length }
}
