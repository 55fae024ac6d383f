import { expect, test } from 'vitest'
import {
  type ClassifyInput,
  defineBackend,
  describeBackendContract,
  DoesNotFitError,
  runBackendContract,
} from 'vitest-model-gates'

const CONTEXT_SIZE = 64

// A small model of our own: an option scores by the letter pairs that it shares with the text.
function choose(words: string[], options: ClassifyInput['options']): number[] {
  const text = words.join(' ').toLowerCase()
  const weights = options.map(
    ({ label }) =>
      1 +
      label
        .toLowerCase()
        .match(/../g)!
        .filter((pair) => text.includes(pair)).length,
  )
  const total = weights.reduce((sum, weight) => sum + weight)
  return weights.map((weight) => weight / total)
}

function letterPairs(fit: (words: string[]) => string[]) {
  const classify = ({ state, options }: ClassifyInput) => choose(fit(String(state).split(' ')), options)
  return defineBackend({ name: 'letter pairs', open: () => ({ contextSize: CONTEXT_SIZE, classify }) })
}

test('a first draft cuts long texts, and the contract says what to mend', async () => {
  const { pass, checks } = await runBackendContract({ backend: letterPairs((words) => words.slice(0, CONTEXT_SIZE)) })
  const failures = checks.filter(({ status }) => status === 'failed')
  for (const { name, message } of failures) console.log(`${name}\n${message}`)
  expect([pass, failures.length]).toEqual([false, 1])
})

describeBackendContract('the mended backend', {
  abilities: ['classify', 'contextSize'],
  backend: letterPairs((words) => {
    if (words.length > CONTEXT_SIZE) throw new DoesNotFitError(`${words.length} words, and ${CONTEXT_SIZE} fit`)
    return words
  }),
})
