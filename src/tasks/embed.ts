import type { Abilities, TextRole } from '../backends/backend.ts'
import { WITHOUT_QUERIES } from '../backends/role-prompts.ts'
import { is } from '../base/options.ts'
import { isTensor } from '../base/tensor.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/embedding/index.ts'
import { type Embedding, readEmbedding, readEmbeddings } from '../kinds/embedding/read.ts'
import { searchKind } from '../kinds/embedding/search/index.ts'
import { isFlaw } from '../kinds/flaw.ts'
import { otherOutputs } from './settings/outputs.ts'
import type { CallTask } from './task.ts'

export interface EmbedOptions {
  /** With `task: 'embed'`: texts that search the cases, given as `cases` are. The gate then compares the results too. */
  queries?: readonly (string | object)[] | string
}

interface EmbedInput {
  text: string
  role: TextRole | undefined
}

/** The texts of one call have one role. */
function callEmbed(model: Abilities, inputs: EmbedInput[]): unknown {
  const [texts, role] = [inputs.map(({ text }) => text), inputs[0]!.role]
  return role ? model.embed!(texts, role) : model.embed!(texts)
}

const vectors: CallTask<Case, EmbedInput, Embedding, { k?: number }> = {
  kind,
  needs: ['embed'],
  otherOutputs,
  holds: 'text',
  input: ({ state, role }) => ({ text: state as string, role }),
  call: (model, input) => callEmbed(model, [input]),
  tokens: (model, { text, role }) => (role ? model.inputTokens?.(text, role) : model.inputTokens?.(text)),
  batch: {
    needs: 'embed',
    async call(model, inputs) {
      const raw = await callEmbed(model, inputs)
      const rows = Array.from(readEmbeddings(raw), ([, row]) => row)
      return isTensor(raw) && !rows.some(isFlaw) ? rows.map((row) => (row as Embedding).values) : raw
    },
  },
  read(raw, { state, role }) {
    const vector = readEmbedding(raw)
    if (isFlaw(vector)) return vector
    return { ...vector, values: vector.values.slice(), text: state as string, query: role === 'query' || undefined }
  },
  bare: ({ values }) => values,
}

const search: typeof vectors = {
  ...vectors,
  kind: searchKind,
  options: { queries: is.either(is.text, is.listOf(is.anything)), k: is.positiveCount },
  reading: ({ k }) => ({ k }),
}

/** A vector for each text. */
export const embed: typeof vectors = { ...vectors, notedAs: [WITHOUT_QUERIES], withQueries: search }
