// Some settings seldom explain a red gate. They are told by their names, with nothing run.
import type { ModelDifference } from '../../formats/diff/difference.ts'
import type { AgreementOptions } from './options.ts'

const OF_TRAINING =
  /[\s.](\w*(dropout|pdrop|layerdrop|drop_path)\w*|initializer_(range|factor)|init_std|\w*loss_(coef|weight|reduction)\w*)$/
const OF_LENGTH =
  /[\s.](context_length|(model_)?max_(seq_)?length|max_position_embeddings|n_positions|n_ctx|truncation)$/
const OF_WRITING = /^generation_config\.json|^general\.sampling\./

export interface RunFacts extends Pick<AgreementOptions, 'task' | 'texts'> {
  /** The sides read other tokens, or the candidate refused some, so a limit on the length may have been reached. */
  mayBeCut?: boolean
}

/** Why this difference is unlikely to have changed the run, if it is. */
export function whyIdle({ where, area, node }: ModelDifference, run: RunFacts): string | undefined {
  if (node !== undefined || area === 'weights' || area === 'graph') return undefined
  if (OF_TRAINING.test(where)) return 'only training reads it'
  if (OF_LENGTH.test(where) && !run.mayBeCut) return 'it seldom matters unless an input reaches that length'
  if (OF_WRITING.test(where) && run.task !== 'chat') return 'it is for writing replies'
  if (area === 'chat template' && run.texts) return 'texts are read without it'
  return undefined
}

export const idleLast = (differences: ModelDifference[], run: RunFacts): ModelDifference[] =>
  differences.toSorted((a, b) => Number(Boolean(whyIdle(a, run))) - Number(Boolean(whyIdle(b, run))))
