import type { NeedleTask } from './task.ts'

/** The answer holds every value, whole, and no rival. */
export function isRightAnswer(answer: string, { values, rivals }: Pick<NeedleTask, 'values' | 'rivals'>): boolean {
  return values.every((value) => statesValue(answer, value)) && !rivals.some((rival) => statesValue(answer, rival))
}

/** Case, spacing and full-width forms do not matter. A value that goes on, as in `AB-CD-EF` for `AB-CD`, is another. */
export function statesValue(answer: string, value: string): boolean {
  const whole = new RegExp(`(?<![a-z0-9]-?)${spaced(plain(value))}(?!-?[a-z0-9])`, 'iu')
  return whole.test(plain(answer))
}

/** Case and spacing do not matter, since a tokenizer may change both. */
export function holdsText(prompt: string, text: string): boolean {
  return prompt.includes(text) || new RegExp(spaced(plain(text)), 'iu').test(plain(prompt))
}

function plain(text: string): string {
  return text.normalize('NFKC').replace(/[‐‑‒–−]/g, '-')
}

function spaced(text: string): string {
  const characters = Array.from(text.replace(/\s/g, ''))
  return characters.map((one) => one.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&')).join('\\s*')
}
