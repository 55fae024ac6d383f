import { firstDifference } from '../kinds/generation/split.ts'

/** Where the candidate's token ids first differ. The text follows "the candidate". */
export function describeOtherTokens(candidate: number[], reference: number[]): string | undefined {
  const at = firstDifference(reference, candidate)
  if (at === undefined) return undefined
  const from = (ids: number[]): string => `[${ids.slice(at, at + 4).join(', ')}]`
  return `gets other tokens from position ${at}: ${from(candidate)}, against the reference's ${from(reference)}`
}
