// How well text alone tells Q4_K_M from Q8_0. The limit is the 8-bit preset's, which was set on other conversations.
import { percent } from '../dist/base/view.js'
import { chatTrial, remembering, textOnly } from '../scripts/chat-trial.ts'
import { HELD_OUT } from '../scripts/conversations.ts'
import { smolLm2Gguf } from '../scripts/smollm2.ts'
import { llamaCpp } from '../src/core.ts'
import { print } from './measure.ts'

const load = async (type: Parameters<typeof smolLm2Gguf>[0]) => llamaCpp({ model: await smolLm2Gguf(type), threads: 1 })
const reference = remembering(await load('F16'))

const rows: string[][] = []
for (const [type, target, isMet] of [
  ['Q8_0', 'at most 1%', (red: number) => red <= 0.01],
  ['Q4_K_M', 'at least 95%', (red: number) => red >= 0.95],
] as const) {
  const candidate = textOnly(await load(type))
  const { measures, red, figures } = await chatTrial({
    reference,
    candidate,
    cases: HELD_OUT,
    limits: { preset: '8-bit' },
  })
  const same = `${measures.filter(({ excerpts }) => !excerpts).length} of ${measures.length}`
  const regrets = ['maxMeanRegret', 'maxRegret'].map((name) => figures[name]!)
  rows.push([type, same, ...regrets, percent(red), target, isMet(red) ? 'met' : 'MISSED'])
}
print(
  [
    'against F16',
    'same text',
    'mean regret (1st to 99th percentile)',
    'largest regret',
    'sets that are red',
    'target',
    '',
  ],
  rows,
)
