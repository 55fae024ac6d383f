/** The options that cause a skip, by how its reason starts. */
export const SKIPS = {
  options: /^it has \d+ options, and the most is/,
  length: /^it does not fit the \w+: (?!.*(image|options))/,
  position: /^it has .*, and none from position/,
}

/** For each cause among these reasons, the option and the flag that lift it. */
export function skipCauses(reasons: string[], noun: string): string[] {
  const cut = noun === 'case' ? ', and truncate: true (--truncate) cuts a longer text' : ''
  const advice: Record<keyof typeof SKIPS, string> = {
    options: 'maxOptions (--max-options) sets the most options.',
    length: `A backend's contextSize (--length) sets the most tokens${cut}.`,
    position: 'fromPosition sets the first position.',
  }
  const causes = Object.keys(SKIPS) as (keyof typeof SKIPS)[]
  return causes.flatMap((cause) => (reasons.some((reason) => SKIPS[cause].test(reason)) ? `  ${advice[cause]}` : []))
}
