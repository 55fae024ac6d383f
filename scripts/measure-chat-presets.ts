// What the chat presets rest on: pnpm tsx scripts/measure-chat-presets.ts [preset]
import { largest } from '../src/base/statistics.ts'
import { formatNumber } from '../src/base/text.ts'
import { percent } from '../src/base/view.ts'
import { llamaCpp } from '../src/core.ts'
import { chatTrial, remembering, textOnly } from './chat-trial.ts'
import { FOR_SETTING } from './conversations.ts'
import { smolLm2Gguf } from './smollm2.ts'

const load = async (type: Parameters<typeof smolLm2Gguf>[0], options = {}) =>
  remembering(llamaCpp({ model: await smolLm2Gguf(type), threads: 1, ...options }))

const reference = await load('F16')
const forms = [
  ['8-bit', 'Q8_0', await load('Q8_0')],
  ['4-bit', 'Q4_K_M', await load('Q4_K_M')],
  ['port', 'BF16', await load('BF16')],
] as const

for (const [preset, name, model] of forms.filter(([one]) => one === (process.argv[2] ?? one))) {
  for (const method of ['forced', 'audit', 'replies'] as const) {
    const candidate = method === 'forced' ? model : textOnly(model)
    const { measures, red, figures } = await chatTrial({
      reference,
      candidate,
      method,
      cases: FOR_SETTING,
      limits: { preset },
    })
    const end = largest(measures, ({ ending }) => Math.max(ending.short ?? 0, ending.past ?? 0))
    console.log(
      `${name}, ${preset}, ${method}: red in ${percent(red)}; ${Object.entries(figures).flat().join(' ')}; at an end ${formatNumber(end)}`,
    )
  }
}
