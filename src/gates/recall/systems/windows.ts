import { GateInputError } from '../../../base/errors.ts'
import { plural } from '../../../base/text.ts'
import { tokenizeLong } from '../tasks/counted-text.ts'
import { BEFORE_QUESTION } from '../tasks/document.ts'
import { type RecallSystem, textOf } from './system.ts'

export const denseFullKv: RecallSystem = {
  name: 'dense_full_kv',
  ingest:
    ({ text }) =>
    () => ({ context: text }),
}

/** The last `size` tokens of the prompt, the question among them. */
export function lastTokens(name: string, size: number, figures: Record<string, unknown> = {}): RecallSystem {
  return {
    name,
    window: true,
    ingest:
      (document) =>
      async ({ question }) => {
        const ending = BEFORE_QUESTION + question
        // Text that is cut can tokenise longer than it did in its place, so the window is counted again.
        for (let kept = size - (await document.tokenize(ending)).length; kept > 0;) {
          const whole = kept >= document.tokens.length
          const context = whole ? document.text : await textOf(document, document.tokens.slice(-kept))
          const visible = (await tokenizeLong(document, context + ending)).length
          if (visible <= size) return { context, figures: { visible_tokens: visible, ...figures } }
          kept -= visible - size
        }
        throw new GateInputError(`recall: the question alone fills the ${plural(size, 'token')} of ${name}`)
      },
  }
}
