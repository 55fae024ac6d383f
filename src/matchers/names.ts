import { readFileSync } from 'node:fs'

/** Every matcher in index.ts, for the code that must know them without loading them. A test holds the two together. */
export const MATCHER_NAMES = [
  'toAgreeOnChoice',
  'toAgreeOnGeneration',
  'toBeCloseToTensor',
  'toBeNoSlowerThan',
  'toBeWithinProbability',
  'toMatchImage',
  'toMatchModelBaseline',
  'toRoundTripLosslessly',
] as const

/** A test file's source, or '' when it names no matcher. */
export function sourceWithMatchers(path: string): string {
  try {
    const source = readFileSync(path, 'utf8')
    return MATCHER_NAMES.some((name) => source.includes(name)) ? source : ''
  } catch {
    // A virtual module has no file.
    return ''
  }
}
