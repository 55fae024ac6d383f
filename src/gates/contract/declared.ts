import { distance } from 'fastest-levenshtein'
import {
  ABILITIES,
  abilitiesWhere,
  ABILITY_NAMES,
  type AbilityName,
  has,
  LATER_NAMES,
  ruleFor,
} from '../../backends/abilities.ts'
import { is, type Rule } from '../../base/options.ts'
import { describeValue, printable } from '../../base/text.ts'
import { demand, type Rung } from './rung.ts'

const GIVE_OUTPUTS = abilitiesWhere(({ givesOutputs }) => givesOutputs)

/** Many a backend has a `label`, `tags`, `rand` or `chart` of its own. */
const COMMON_WORDS: string[] = ['rank', 'tag', 'detect', 'labels', 'chat', 'chatPrompt', 'specialTokens']

const expected = (name: AbilityName | 'close', value: unknown): ReturnType<Rule> =>
  (name === 'close' ? is.function : ruleFor(name))(value)

/** The rung that every other rests on. */
export const declared: Rung = {
  name: 'it has an ability that gives outputs',
  needs: [],
  preparatory: true,
  next: `return the abilities from open(). If it is for the agreement gate, start with ${ABILITIES.classify.signature}.`,
  async check({ abilities }) {
    const known = [...ABILITY_NAMES, 'close'] as const
    const found = ABILITY_NAMES.filter((name) => has(abilities, name))
    const givesOutputs = found.some((name) => GIVE_OUTPUTS.includes(name))
    const own: string[] = []
    for (const name of known) {
      const wanted = abilities[name] === undefined ? undefined : expected(name, abilities[name])
      if (!wanted) continue
      const problem = `${name} must be ${wanted}, not ${describeValue(abilities[name])}`
      demand(givesOutputs && LATER_NAMES.includes(name as AbilityName), problem)
      own.push(`; its ${name} is taken as its own, since for a gate ${problem}`)
    }
    // An object may have members of its own, such as `tokenizer`. A function one slip from a missing ability is a typo.
    for (const [name, value] of Object.entries(abilities)) {
      if (known.some((one) => one === name) || name === 'tokenizer') continue
      const meant = known.find((one) => distance(one.toLowerCase(), name.toLowerCase().replaceAll('_', '')) <= 1)
      const isTypo = meant && abilities[meant] === undefined && !expected(meant, value)
      demand(
        !isTypo || (givesOutputs && COMMON_WORDS.includes(meant)),
        `no gate uses "${printable(name)}". Did you mean "${meant}"?`,
      )
    }
    demand(givesOutputs, `it has none of ${GIVE_OUTPUTS.join(', ')}`)
    return `it has ${found.join(', ')}${own.join('')}`
  },
}
