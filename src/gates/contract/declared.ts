import { distance } from 'fastest-levenshtein'
import { ABILITIES, abilitiesWhere, ABILITY_NAMES, type AbilityName } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import { is, type Rule } from '../../base/options.ts'
import { describeValue, printable } from '../../base/text.ts'
import { demand, type Rung } from './rung.ts'

const GIVE_OUTPUTS = abilitiesWhere(({ givesOutputs }) => givesOutputs)

const ruleFor = (name: AbilityName | 'close'): Rule => (name !== 'close' && ABILITIES[name].fact) || is.function

export function has(abilities: Abilities, name: AbilityName): boolean {
  return abilities[name] !== undefined && abilities[name] !== false
}

/** The rung that every other rests on. */
export const declared: Rung = {
  name: 'it has an ability that gives outputs',
  needs: [],
  preparatory: true,
  next: `return the abilities from open(). If it is for the agreement gate, start with ${ABILITIES.classify.signature}.`,
  async check({ abilities }) {
    const known = [...ABILITY_NAMES, 'close'] as const
    for (const name of known) {
      const expected = abilities[name] === undefined ? undefined : ruleFor(name)(abilities[name])
      demand(!expected, `${name} must be ${expected}, not ${describeValue(abilities[name])}`)
    }
    // An object may have members of its own, such as `tokenizer`. A function one slip from a missing ability is a typo.
    for (const [name, value] of Object.entries(abilities)) {
      if (known.some((one) => one === name) || name === 'tokenizer') continue
      const meant = known.find((one) => distance(one.toLowerCase(), name.toLowerCase().replaceAll('_', '')) <= 1)
      const isTypo = meant && abilities[meant] === undefined && !ruleFor(meant)(value)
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
