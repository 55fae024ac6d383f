// What a sound prefix cache does to SmolLM2-135M: the figures behind the shared-document gate's presets.
// Usage: node --import tsx scripts/measure-cache-presets.ts [F16|Q8_0|Q4_K_M ...]
import { llamaServer } from '../src/backends/llama-server/index.ts'
import { largest } from '../src/base/statistics.ts'
import { type Backend, llamaCpp, runSharedDocument, type SharedDocumentOptions } from '../src/core.ts'
import { conversation, documents, questions, texts } from './cache-scenarios.ts'
import { smolLm2Gguf } from './smollm2.ts'

const TYPES = ['F16', 'Q8_0', 'Q4_K_M'] as const
const scenarios = Object.entries(documents).map(([name, state]) => ({ name, state }))
const chats = scenarios.map((one) => ({ ...one, questions: texts, conversation }))
const worst = <T>(items: T[], figure: (one: T) => number | null): number =>
  Number(largest(items, (one) => figure(one) ?? 0).toFixed(3))

async function measure(backend: Backend): Promise<object> {
  const run = (options: Omit<SharedDocumentOptions, 'backend'>): ReturnType<typeof runSharedDocument> =>
    runSharedDocument({ backend, ...options })
  const asked = await run({
    scenarios: ['support', 'mixed', ...scenarios.map((one) => ({ ...one, questions }))],
    checks: ['agreement', 'decode'],
  })
  const checks = ['decode', 'conversation'] as const
  const scored = await run({ scenarios: chats, checks })
  const replies = [...asked.replies, ...scored.replies]
  const changed = chats.filter(({ name }) =>
    scored.replies.some((one) => one.scenario === name && one.warm !== one.cold),
  )
  const byText =
    changed.length > 0 ? (await run({ scenarios: changed, checks, limits: { maxRegret: false } })).replies : []
  return {
    backend: backend.name,
    answers: asked.scenarios.flatMap((one) => one.questions).length,
    error: worst(asked.scenarios, (one) => one.max_probability_delta),
    replies: replies.length,
    changed: replies.filter(({ warm, cold }) => warm !== cold).length,
    regret: worst(replies, (one) => one.regret),
    'split rate': worst(byText, (one) => one.split_rate),
    flaws: [...replies, ...byText].flatMap(({ flaw }) => flaw ?? []).join('; '),
  }
}

for (const type of TYPES.filter((one) => process.argv.length === 2 || process.argv.includes(one))) {
  const model = await smolLm2Gguf(type)
  for (const backend of [llamaCpp({ model, threads: 1 }), llamaServer({ model, args: ['-t', 1, '-c', 2048] })])
    console.log(JSON.stringify(await measure(backend)))
}
