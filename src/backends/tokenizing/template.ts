import { type TokenizerStage, unknownStage } from './stage.ts'

/** What the model is fed, in order: a special token's `id`, or the tokens of the first or second `text`. */
export type TemplateSlot = { type: number } & ({ id: number } | { text: 0 | 1 })

export function templateOf(stage: TokenizerStage | null, texts: 1 | 2): TemplateSlot[] {
  const special = ([, id]: [string, number], type = 0): TemplateSlot => ({ id, type })
  const text = (at: 0 | 1, type: number = at): TemplateSlot => ({ text: at, type })
  const either = (first: TemplateSlot[], second: TemplateSlot[]): TemplateSlot[] =>
    texts === 1 ? first : [...first, ...second]
  if (!stage || stage.type === 'ByteLevel') return either([text(0)], [text(1)])

  switch (stage.type) {
    case 'BertProcessing':
      return either([special(stage.cls), text(0), special(stage.sep)], [text(1), special(stage.sep, 1)])
    case 'RobertaProcessing':
      return either(
        [special(stage.cls), text(0), special(stage.sep)],
        [special(stage.sep), text(1, 0), special(stage.sep)],
      )
    case 'TemplateProcessing':
      return (stage[texts === 1 ? 'single' : 'pair'] as TokenizerStage[]).flatMap(({ Sequence, SpecialToken }) =>
        Sequence
          ? [text(Sequence.id === 'A' ? 0 : 1, Sequence.type_id)]
          : (stage.special_tokens[SpecialToken.id].ids as number[]).map((id) =>
              special(['', id], SpecialToken.type_id),
            ),
      )
    case 'Sequence': {
      const adding = (stage.processors as TokenizerStage[]).filter(({ type }) => type !== 'ByteLevel')
      if (adding.length > 1) throw new Error('a post_processor that adds special tokens twice is not supported')
      return templateOf(adding[0] ?? null, texts)
    }
    default:
      throw unknownStage('post_processor', stage)
  }
}

/** How many tokens of each text stay, when there is room for fewer than all. The longer text is cut first. */
export function longestFirst([first = 0, second = 0]: number[], room: number): number[] {
  const shorter = Math.min(first, second, room >> 1)
  return first > second ? [room - shorter, shorter] : [shorter, room - shorter]
}
