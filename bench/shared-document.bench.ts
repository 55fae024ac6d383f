// Four questions on one document of over 2,000 tokens, on SmolLM2-135M in Q8_0: shared, sequential, and through
// node-llama-cpp's own createDecisionContext(). Every round has a new document, so no cache is warm.
import { availableParallelism } from 'node:os'
import { getLlama } from 'node-llama-cpp'
import { median } from '../dist/base/statistics.js'
import { llamaCpp, question } from '../dist/core.js'
import { sizeDocument } from '../dist/gates/shared-document/long-document.js'
import { smolLm2Gguf } from '../scripts/smollm2.ts'

const ROUNDS = 7
const SEQUENTIAL_ROUNDS = 3

const questions = {
  refund: question.noul('Does the customer ask for a refund?'),
  password: question.noul('Has the customer forgotten a password?'),
  team: question.choice('Which team should handle this?', { technical: null, billing: null, sales: null }),
  urgency: question.score('How urgent is it?', ['It can wait', 'It is needed this week', 'It is needed today']),
}
const decisionQuestions = Object.fromEntries(
  Object.entries(questions).map(([name, { instructions, ...rest }]) => [name, { ...rest, instruction: instructions }]),
)

const modelPath = await smolLm2Gguf('Q8_0')
const threads = availableParallelism()
const signal = new AbortController().signal
const ours = await llamaCpp({ model: modelPath, threads }).open({ device: { kind: 'cpu' }, signal })
const model = await (await getLlama({ gpu: false, build: 'never' })).loadModel({ modelPath })
const peer = await model.createDecisionContext({ threads })

const length = { tokens: 2048, opening: 'I was charged twice, and want a refund.', closing: 'End of the log.' }
const { text } = await sizeDocument(length, async (sample) => ours.tokenize(sample).length, true)

const ways = {
  shared: async (state) => (await ours.answer({ state, questions, mode: 'shared' })).evaluatedTokens,
  'createDecisionContext()': async (state) => {
    const { tokenUsage } = await peer.decideWithMeta(state, decisionQuestions)
    return tokenUsage.input + tokenUsage.output
  },
  sequential: async (state) => (await ours.answer({ state, questions, mode: 'sequential' })).evaluatedTokens,
}
const names = Object.keys(ways)
const seconds = Object.fromEntries(names.map((name) => [name, []]))
const tokens = {}

for (const name of names.slice(0, 2)) await ways[name](`Warm-up. ${text}`)
for (let round = 0; round < ROUNDS; round++) {
  for (const name of round % 2 === 0 ? names : names.toReversed()) {
    if (name === 'sequential' && round >= SEQUENTIAL_ROUNDS) continue
    const start = performance.now()
    tokens[name] = await ways[name](`${round}. ${text}`)
    seconds[name].push((performance.now() - start) / 1000)
  }
}

const fixed = (value) => Number(value.toFixed(2))
console.table(
  names.map((name) => ({
    way: name,
    'median s': fixed(median(seconds[name])),
    'fastest s': fixed(Math.min(...seconds[name])),
    'slowest s': fixed(Math.max(...seconds[name])),
    'evaluated tokens': tokens[name],
  })),
)
// Each ratio is of two runs in the same round, so that a slow spell of the machine falls on both.
const ratio = (target, one, other, isMet) => {
  const rounds = Math.min(seconds[one].length, seconds[other].length)
  const ratios = Array.from({ length: rounds }, (_, round) => seconds[one][round] / seconds[other][round])
  const range = `${fixed(Math.min(...ratios))} to ${fixed(Math.max(...ratios))}`
  return { target: `${one} / ${other} is ${target}`, median: fixed(median(ratios)), range, met: isMet(median(ratios)) }
}
console.table([
  ratio('at least 3', 'sequential', 'shared', (value) => value >= 3),
  ratio('at most 1', 'shared', 'createDecisionContext()', (value) => value <= 1),
])

const forced = ours.tokenize(text).slice(0, 512)
const start = performance.now()
let rows = 0
for await (const row of ours.scoreTokens(forced)) rows += Number(row.length > 0)
console.log(`scoreTokens: ${fixed((performance.now() - start) / rows)} ms a position, over ${rows} positions`)

await ours.close()
await model.dispose()
