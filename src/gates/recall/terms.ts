import { digestTerm, termsFor } from '../../base/terms.ts'
import type { CaseEnding, HeldTo, OwnTerms } from '../engine/terms.ts'
import type { LongContextRecallOptions } from './options.ts'
import type { RecallFigures } from './result.ts'
import type { RecallSettings } from './settings.ts'

/** The result has the others. */
export function recallTerms({ filler }: LongContextRecallOptions, settings: RecallSettings): OwnTerms {
  return {
    settings: {
      resume: undefined,
      systems: undefined,
      minRecall: undefined,
      minEffectiveLength: undefined,
      ...termsFor('minEffectiveLength', settings.minEffectiveLength),
      maxLosses: settings.reference === null ? undefined : settings.maxLosses,
      wording: digestTerm(settings.wording),
      filler: filler && digestTerm(filler),
    },
  }
}

export function recallHeldTo(result: RecallFigures): HeldTo {
  const { task, language, seed, lengths, depths, trials, curves, systems } = result
  const limits = Object.entries(curves).map(([system, { min_recall }]) => [system, min_recall ?? false])
  return {
    settings: {
      task,
      language,
      seed,
      lengths,
      depths,
      trials,
      ...termsFor('minRecall', Object.fromEntries(limits) as object),
      hotWindow: result.hot_window,
      chunkTokens: result.chunk_tokens,
      topK: result.rag_top_k,
      memoryTopKRecords: result.memory_top_k_records,
      maxNewTokens: result.max_new_tokens,
    },
    cases: Object.values(systems)
      .flat()
      .map(({ system, context_tokens, depth, trial, status, quality_pass }): CaseEnding => {
        const ending = quality_pass ? 'held' : status === 'ok' || status === 'error' ? 'broke' : 'skipped'
        return { id: `${system}/${context_tokens}/${depth}/${trial}`, ending }
      }),
  }
}
