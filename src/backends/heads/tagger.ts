import { GateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import { argmax, probabilitiesOf } from '../../kinds/distribution/measure-row.ts'
import type { Span } from '../../kinds/spans/read.ts'
import type { Abilities } from '../backend.ts'
import type { Classes } from './classifier.ts'

/** One word of a text, with the model's own row for its first token. The bounds count UTF-16 units. */
export interface TaggedWord {
  start: number
  end: number
  outputs: number[]
}

/**
 * A token classifier on any runtime. A word takes its first token's tag, and neighbours of one type join, unless the
 * second begins a span (`B-`, `S-`, `U-`) or the first ended one (`E-`, `L-`, `S-`, `U-`). A span's score is its words' mean.
 */
export function taggerHead(wordsOf: (text: string) => Promise<TaggedWord[]>, classes: Classes): Abilities {
  return { tag: async (text) => spansOf(await wordsOf(text), classes) }
}

function spansOf(words: TaggedWord[], { labels, applied }: Classes): Span[] {
  const spans: (Span & { scores: number[] })[] = []
  let open = false
  for (const { start, end, outputs } of words) {
    if (labels && labels.length !== outputs.length)
      throw new GateInputError(`there are ${labels.length} labels for the model's ${outputs.length} classes`)
    // A NaN would lose to every number, and pass for whichever tag is left.
    if (outputs.some(Number.isNaN)) return [{ label: 'NaN', start, end, score: NaN }]
    const best = argmax(outputs)
    const score = scoreOf(outputs, best, applied)
    const [, prefix = '', label] = /^(?:([BIESLU])-)?(.*)$/s.exec(labels?.[best] ?? `LABEL_${best}`)!
    const last = spans.at(-1)
    if (open && last!.label === label && !/[BSU]/.test(prefix)) {
      last!.end = end
      last!.scores.push(score)
    } else if (label !== 'O') spans.push({ label: label!, start, end, scores: [score] })
    open = label !== 'O' && !/[ELSU]/.test(prefix)
  }
  return spans.map(({ scores, ...span }) => ({ ...span, score: sum(scores) / scores.length }))
}

function scoreOf(outputs: number[], at: number, applied: Classes['applied']): number {
  if (!applied) return probabilitiesOf(outputs)[at]!
  return applied === 'log-softmax' ? Math.exp(outputs[at]!) : outputs[at]!
}
