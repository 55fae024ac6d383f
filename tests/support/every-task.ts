import { join } from 'node:path'
import type { Abilities } from '../../src/core.ts'
import { scratch } from './project.ts'

/** The last digit of an input, or of the name of its file. */
const numberIn = (input: unknown) => Number(/(\d)\D*$/.exec(JSON.stringify(input))![1])

export interface ToyTask {
  name: string
  /** The gate's options, with the cases 0 to 5. */
  options(): object
  /** `before` is told each case's number ahead of the answer, and may throw. With `'broken'`, the answer is no sound one. */
  model(before?: (number: number) => unknown): Abilities
}

const NUMBERS = [0, 1, 2, 3, 4, 5]
const texts = () => NUMBERS.map((number) => `text ${number}`)
function files(ending: string) {
  const folder = scratch(Object.fromEntries(NUMBERS.map((number) => [`${number}.${ending}`, `file ${number}`])))
  return NUMBERS.map((number) => join(folder, `${number}.${ending}`))
}

function toy(name: string, cases: () => unknown[], answer: (value: number) => unknown, read = numberIn): ToyTask {
  return {
    name,
    options: () => ({ task: name, cases: cases(), ...(name === 'classify' && { options: ['a', 'b'] }) }),
    model: (before) => ({
      [name]: (input: unknown) => answer(before?.(read(input)) === 'broken' ? NaN : (read(input) + 1) / 8),
    }),
  }
}

/** A model with no weights for each task that makes one call a case. */
export const CALL_TASKS: ToyTask[] = [
  toy('classify', texts, (value) => [value, 1 - value]),
  toy('embed', texts, (value) => ({ data: Float32Array.of(value, 1), dims: [1, 2] })),
  toy(
    'rank',
    () => texts().map((query) => ({ query, documents: ['a', 'b'] })),
    (value) => [value, 2],
  ),
  toy('tag', texts, (score) => [{ label: 'word', start: 0, end: score > 0.5 ? 6 : 4, score }]),
  toy(
    'detect',
    () => files('png'),
    (score) => [{ label: 'cat', score, box: { xmin: 0, ymin: 0, xmax: 1 + score, ymax: 1 } }],
  ),
  toy(
    'transcribe',
    () => files('wav'),
    (value) => (Number.isNaN(value) ? value : `heard ${value}`),
  ),
  toy(
    'run',
    () => NUMBERS.map((number) => ({ x: [number] })),
    (value) => ({ y: { data: Float32Array.of(value), dims: [1] } }),
    ({ x }: any) => Number(x.data[0]),
  ),
]

const forced = (name: string, more = {}): ToyTask => ({
  name,
  options: () => ({ texts: texts(), limits: { preset: 'port' }, ...more }),
  model: (before) => ({
    tokenize: (text) => [numberIn(text), 7],
    scoreTokens(tokens) {
      const top = before?.(tokens[0]) === 'broken' ? NaN : 5
      return tokens.map((token) => Float32Array.from({ length: 8 }, (_, next) => (next === token ? top : 0)))
    },
  }),
})

export const EVERY_TASK: ToyTask[] = [...CALL_TASKS, forced('texts'), forced('top tokens', { topTokens: 4 })]
