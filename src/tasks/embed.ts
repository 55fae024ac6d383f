import { isTensor } from '../base/tensor.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/embedding/index.ts'
import { type Embedding, readEmbedding, readEmbeddings } from '../kinds/embedding/read.ts'
import { isFlaw } from '../kinds/flaw.ts'
import type { CallTask } from './task.ts'

/** A vector for each text. */
export const embed: CallTask<Case, string, Embedding> = {
  kind,
  needs: ['embed'],
  holds: 'text',
  input: ({ state }) => state as string,
  call: (model, text) => model.embed!([text]),
  tokens: (model, text) => model.inputTokens?.(text),
  batch: {
    needs: 'embed',
    async call(model, texts) {
      const raw = await model.embed!(texts)
      const rows = [...readEmbeddings(raw).values()]
      return isTensor(raw) && !rows.some(isFlaw) ? rows.map((row) => (row as Embedding).values) : raw
    },
  },
  read(raw, { state }) {
    const vector = readEmbedding(raw)
    return isFlaw(vector) ? vector : { values: vector.values.slice(), text: state as string }
  },
}
