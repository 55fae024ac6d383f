import { has } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { describeValue, formatCount } from '../../base/text.ts'
import { notRun } from '../engine/result.ts'
import { dependsOnInput, repeats, type Subject, wellFormed } from './common-rungs.ts'
import { exactly, readTokens } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'

type Input = Parameters<Required<Abilities>['inputTokens']>[0]

const READERS = ['classify', 'embed', 'rank', 'tag'] as const

const inputsOf = ({ abilities, samples }: RungContext): Input[] =>
  READERS.filter((name) => has(abilities, name)).flatMap<Input>((name) => samples[name])

const inputTokens: Subject<Input> = {
  ability: 'inputTokens',
  inputs: inputsOf,
  async call(input, { abilities }) {
    const result: unknown = await abilities.inputTokens(typeof input === 'string' ? input : { ...input })
    demand(
      isRecord(result) && Array.isArray(result.sequences),
      `the result is ${describeValue(result)}, with no sequences`,
    )
    const { cut, vocabulary } = result
    demand(typeof cut === 'boolean', `cut is ${describeValue(cut)}, not true or false`)
    demand(!is.positiveCount(vocabulary), `vocabulary is ${describeValue(vocabulary)}, not a count of tokens`)
    const sequences = result.sequences.map((tokens, at) => readTokens(`sequence ${at}`, tokens))
    demand(sequences.flat().length > 0, 'it has no token')
    const stray = sequences.flat().find((token) => token >= (vocabulary as number))
    demand(stray === undefined, `it has the token ${stray}, and a vocabulary of ${formatCount(vocabulary as number)}`)
    return exactly(sequences.join('; '))
  },
}

const base = wellFormed(inputTokens)
// Tokens are not the model's outputs, so these rungs prove nothing by themselves.
const showsTokens: Rung = {
  ...base,
  preparatory: true,
  check: async (context) =>
    inputsOf(context).length > 0 ? base.check(context) : notRun(`the backend has none of ${READERS.join(', ')}`),
}

export const INPUT_TOKEN_RUNGS: Rung[] = [
  showsTokens,
  ...[repeats, dependsOnInput].map((rung): Rung => ({ ...rung(inputTokens, showsTokens), preparatory: true })),
]
