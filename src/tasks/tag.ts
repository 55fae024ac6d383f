import { formatCount } from '../base/text.ts'
import type { Case } from '../formats/manifest.ts'
import { isFlaw } from '../kinds/flaw.ts'
import { kind } from '../kinds/spans/index.ts'
import type { ReadSpan } from '../kinds/spans/read.ts'
import { otherOutputs } from './settings/outputs.ts'
import type { CallTask } from './task.ts'

/** A tagger's spans in a text. */
export const tag: CallTask<Case, string, ReadSpan[]> = {
  kind,
  needs: ['tag'],
  otherOutputs,
  holds: 'text',
  input: ({ state }) => state as string,
  call: (model, text) => model.tag!(text),
  tokens: (model, text) => model.inputTokens?.(text),
  read(raw, { state }) {
    const [spans, text] = [kind.read(raw, {}), state as string]
    if (isFlaw(spans)) return spans
    if (spans.some(({ unplaced }) => unplaced)) return { flaw: 'has a span without start and end' }
    const stray = spans.find(({ end }) => end > text.length)
    if (stray)
      return {
        flaw: `has a span that ends at ${formatCount(stray.end)}, and the text ends at ${formatCount(text.length)}`,
      }
    return spans.map((span) => ({ ...span, text: text.slice(span.start, span.end) }))
  },
  bare: (spans) => spans.map((span) => ({ ...span, text: undefined })),
}
