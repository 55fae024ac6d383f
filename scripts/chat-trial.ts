// Runs the chat gate on many conversations once, and then judges sets drawn from them.
import type { Abilities, Backend } from '../src/backends/backend.ts'
import { seededRandom } from '../src/base/random.ts'
import { quantile } from '../src/base/statistics.ts'
import { formatNumber } from '../src/base/text.ts'
import { loadCases } from '../src/gates/agreement/cases.ts'
import { type AgreementOptions, checkAgreementOptions } from '../src/gates/agreement/options.ts'
import { measurePairs } from '../src/gates/agreement/pairs.ts'
import { Session } from '../src/gates/engine/session.ts'
import type { ChatMeasure } from '../src/kinds/chat/measure.ts'
import { judgeEach } from '../src/kinds/judge.ts'

const SETS = 1000

const changed = (backend: Backend, change: (model: Abilities) => Abilities): Backend => ({
  name: backend.name,
  open: async (context) => change(await backend.open(context)),
})

/** As a gateway: the reply's text, and nothing else. */
export const textOnly = (backend: Backend): Backend =>
  changed(backend, (model) => ({
    async chat(request) {
      const { message, finish_reason } = await model.chat!(request)
      return { message, finish_reason }
    },
    close: () => model.close?.(),
  }))

/** It works out each reply and each run of rows once, however many gates ask. */
export function remembering(backend: Backend): Backend {
  const [replies, rows] = [new Map(), new Map()]
  return changed(backend, (model) => ({
    ...model,
    async chat(request) {
      const key = JSON.stringify({ ...request, seed: undefined })
      return replies.get(key) ?? replies.set(key, await model.chat!(request)).get(key)
    },
    async *topTokens(request) {
      const key = JSON.stringify(request)
      if (!rows.has(key)) {
        const all = []
        for await (const row of model.topTokens!(request)) all.push(row)
        rows.set(key, all)
      }
      yield* rows.get(key)
    },
  }))
}

export interface ChatTrial {
  measures: ChatMeasure[]
  /** The share of the sets in which any check failed. */
  red: number
  /** For each figure: that of all the conversations, and its 1st and 99th percentile over the sets. */
  figures: Record<string, string>
}

/** Each set is drawn with replacement, until its replies have 1,000 tokens. */
export async function chatTrial(options: Omit<AgreementOptions, 'task'>): Promise<ChatTrial> {
  const gate = { ...options, task: 'chat' as const }
  const { task, limits, measuring } = checkAgreementOptions(gate)
  const session = new Session('trial', {})
  const { cases } = await loadCases(task, gate, async () => ({}))
  const run = measurePairs(session, { task, cases, options: gate, measuring }, gate.reference, [
    { backend: gate.candidate },
  ])
  const rows = (await run.next().finally(() => session.close())).value!
  const measures: ChatMeasure[] = rows.flatMap((row: { measures: ChatMeasure[] }) => row.measures)

  const random = seededRandom('chat trial')
  const sets = Array.from({ length: SETS }, () => {
    const drawn: ChatMeasure[] = []
    for (let tokens = 0; tokens < 1000; tokens += (drawn.at(-1)!.kl ?? drawn.at(-1)!.regret)?.tokens ?? 50)
      drawn.push(random.pick(measures))
    return judgeEach(task.kind, drawn, limits)
  })
  const figures = Object.entries(judgeEach(task.kind, measures, limits)[0]!.measured).map(([name, whole]) => {
    const each = sets.map(([first]) => first!.measured[name] ?? 0)
    return [
      name,
      `${formatNumber(whole!)} (${[0.01, 0.99].map((at) => formatNumber(quantile(each, at))).join(' to ')})`,
    ]
  })
  return {
    measures,
    red: sets.filter((set) => set.some(({ pass }) => !pass)).length / SETS,
    figures: Object.fromEntries(figures),
  }
}
