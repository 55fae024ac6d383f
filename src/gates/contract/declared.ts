import { distance } from 'fastest-levenshtein'
import type { Abilities } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { is, type Rule, rule } from '../../base/options.ts'
import { describeValue, printable } from '../../base/text.ts'
import { ABILITY_NAMES, type AbilityName, demand, type Rung, SIGNATURES } from './rung.ts'

const GIVE_OUTPUTS: AbilityName[] = ['classify', 'run', 'embed', 'scoreTokens', 'generate', 'answer']

const FACT_RULES: Record<string, Rule> = {
  contextSize: is.positiveCount,
  vision: is.boolean,
  device: rule(
    "{ kind: 'hardware', 'software' or 'cpu', name }",
    (device) => isRecord(device) && !is.oneOf('hardware', 'software', 'cpu')(device.kind) && !is.text(device.name),
  ),
}

export function has(abilities: Abilities, name: AbilityName): boolean {
  return abilities[name] !== undefined && abilities[name] !== false
}

/** The rung that every other rests on. */
export const declared: Rung = {
  name: 'it has an ability that gives outputs',
  needs: [],
  preparatory: true,
  next: `return the abilities from open(). If it is for the agreement gate, start with ${SIGNATURES.classify}.`,
  async check({ abilities }) {
    const known = [...ABILITY_NAMES, 'close'] as const
    for (const name of known) {
      const expected = abilities[name] === undefined ? undefined : (FACT_RULES[name] ?? is.function)(abilities[name])
      demand(!expected, `${name} must be ${expected}, not ${describeValue(abilities[name])}`)
    }
    // An object may have members of its own, such as `tokenizer`. A function one slip from a missing ability is a typo.
    for (const [name, value] of Object.entries(abilities)) {
      if (known.some((one) => one === name) || name === 'tokenizer') continue
      const meant = known.find((one) => distance(one.toLowerCase(), name.toLowerCase().replaceAll('_', '')) <= 1)
      const isTypo = meant && abilities[meant] === undefined && !(FACT_RULES[meant] ?? is.function)(value)
      demand(!isTypo, `no gate uses "${printable(name)}". Did you mean "${meant}"?`)
    }
    const found = ABILITY_NAMES.filter((name) => has(abilities, name))
    demand(
      found.some((name) => GIVE_OUTPUTS.includes(name)),
      `it has none of ${GIVE_OUTPUTS.join(', ')}`,
    )
    return `it has ${found.join(', ')}`
  },
}
