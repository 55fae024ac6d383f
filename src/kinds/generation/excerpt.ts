import { printable } from '../../base/text.ts'

/** The text on either side of `index`, quoted, with ▸ where the two sides part. */
export function textAround(text: string, index: number, around = 30): string {
  // Never between the halves of one character.
  const whole = (at: number): number => (/[\ud800-\udbff]/.test(text[at - 1] ?? '') ? at - 1 : at)
  const [start, middle, end] = [Math.max(0, index - around), index, index + around].map(whole)
  const shown = printable(`${text.slice(start, middle)}▸${text.slice(middle, end)}`, 4 * around + 1)
  return `"${start! > 0 ? '…' : ''}${shown}${end! < text.length ? '…' : ''}"`
}

export function tokensAround(tokens: readonly (number | string)[], index: number): string {
  const show = (from: number, to: number): string[] =>
    tokens.slice(from, to).map((token) => (typeof token === 'string' ? `"${printable(token, 16)}"` : String(token)))
  const start = Math.max(0, index - 4)
  const parts = [start > 0 ? '…' : [], show(start, index), '▸', show(index, index + 4)]
  return `[${[...parts, index + 4 < tokens.length ? '…' : []].flat().join(' ')}]`
}
