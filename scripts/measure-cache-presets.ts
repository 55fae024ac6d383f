// What a sound prefix cache does to SmolLM2-135M: the figures behind the shared-document gate's presets.
// Usage: node --import tsx scripts/measure-cache-presets.ts [F16|Q8_0|Q4_K_M ...] [llamaCpp|llamaServer ...]
import { largest } from '../src/base/statistics.ts'
import { type Backend, llamaCpp, llamaServer, runSharedDocument, type SharedDocumentOptions } from '../src/core.ts'
import { conversation, documents, questions, texts } from './cache-scenarios.ts'
import { smolLm2Gguf } from './smollm2.ts'

const TYPES = ['F16', 'Q8_0', 'Q4_K_M'] as const
const BACKENDS = {
  llamaCpp: (model: string): Backend => llamaCpp({ model, threads: 1 }),
  llamaServer: (model: string): Backend => llamaServer({ model, args: ['-t', 1, '-c', 2048] }),
}

const scenarios = Object.entries(documents).map(([name, state]) => ({ name, state }))

function chosen<Name extends string>(names: readonly Name[]): readonly Name[] {
  const named = names.filter((name) => process.argv.includes(name))
  return named.length > 0 ? named : names
}

const worst = <T>(items: T[], figure: (one: T) => number | null): number =>
  Number(largest(items, (one) => figure(one) ?? 0).toFixed(3))

async function measure(backend: Backend): Promise<object> {
  const run = (options: Omit<SharedDocumentOptions, 'backend'>): ReturnType<typeof runSharedDocument> =>
    runSharedDocument({ backend, ...options })
  const { scenarios: answered, replies } = await run({
    scenarios: scenarios.map((one) => ({ ...one, questions: { ...questions, ...texts }, conversation })),
    checks: ['agreement', 'decode', 'conversation'],
  })
  const changed = replies.filter(({ warm, cold }) => warm !== cold)

  // By text, a reply that changed is asked again in four wordings. That is slow, so only the first such is measured.
  const [first] = changed
  const byText =
    first &&
    (await run({
      scenarios: scenarios
        .filter(({ name }) => name === first.scenario)
        .map((one) => ({ ...one, ...(first.check === 'decode' ? { questions: texts } : { conversation }) })),
      checks: [first.check === 'decode' ? 'decode' : 'conversation'],
      limits: { maxRegret: false },
    }))
  return {
    backend: backend.name,
    answers: answered.flatMap((one) => one.questions).length,
    error: worst(answered, (one) => one.max_probability_delta),
    replies: replies.length,
    regrets: changed.map(({ regret, flaw }) => flaw ?? Number(regret!.toFixed(3))),
    'split rates': byText?.replies.map(({ split_rate: rate, flaw }) => flaw ?? Number(rate!.toFixed(3))),
  }
}

for (const type of chosen(TYPES)) {
  const model = await smolLm2Gguf(type)
  for (const name of chosen(Object.keys(BACKENDS) as (keyof typeof BACKENDS)[]))
    console.log(JSON.stringify(await measure(BACKENDS[name](model))))
}
