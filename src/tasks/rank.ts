import type { RankInput } from '../backends/backend.ts'
import { is } from '../base/options.ts'
import { plural } from '../base/text.ts'
import type { Case } from '../formats/manifest.ts'
import { isFlaw } from '../kinds/flaw.ts'
import { kind } from '../kinds/ranking/index.ts'
import { otherOutputs } from './settings/outputs.ts'
import type { CallTask } from './task.ts'

/** A reranker's scores of a query's documents. */
export const rank: CallTask<Case, RankInput, number[], { k?: number }> = {
  kind,
  needs: ['rank'],
  holds: 'ranking',
  options: { k: is.positiveCount },
  reading: ({ k }) => ({ k }),
  otherOutputs,
  input({ state }) {
    const { query, documents } = state as RankInput
    return { query, documents: [...documents] }
  },
  call: (model, input) => model.rank!(input),
  tokens: (model, input) => model.inputTokens?.(input),
  read(raw, { state }) {
    const [scores, { documents }] = [kind.read(raw, {}), state as RankInput]
    if (isFlaw(scores) || scores.length === documents.length) return scores
    return { flaw: `has ${plural(scores.length, 'score')} for ${plural(documents.length, 'document')}` }
  },
}
