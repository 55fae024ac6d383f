import { type Aligned, part, prefixed, replaced } from './aligned.ts'
import { normalizerOf } from './normalizers.ts'
import { type Borrowed, type TokenizerStage, unknownStage } from './stage.ts'

/** Splits text into words, each of which the model then spells by itself. */
export type PreTokenize = (source: Aligned) => Aligned[]

// JavaScript's own \w and \d are ASCII, and its \s has U+FEFF and lacks U+0085.
export const WORD_CHARACTER = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}'
const WORDS = new RegExp(`[${WORD_CHARACTER}]+|[^${WORD_CHARACTER}\\p{White_Space}]+`, 'gu')
const SPACE = /\p{White_Space}/gu
const PUNCTUATION = /[\p{P}!-/:-@[-`{-~]/gu
const GPT2_WORDS = "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

/** By behaviour: whether a piece joins the one before, given which of the two are delimiters. */
const JOINS: Record<string, (before: boolean, now: boolean) => boolean> = {
  Removed: () => false,
  Isolated: () => false,
  Contiguous: (before, now) => before === now,
  MergedWithPrevious: (before, now) => now && !before,
  MergedWithNext: (before, now) => before && !now,
}

function splitting(pattern: RegExp, behavior: string, invert = false): PreTokenize {
  const joins = JOINS[behavior]
  if (!joins) throw unknownStage('split behavior', { type: behavior })
  return (source) => {
    const pieces: [start: number, end: number][] = []
    let [done, before] = [0, false]
    const add = (end: number, delimiter: boolean): void => {
      if (pieces.length > 0 && joins(before, delimiter)) pieces.at(-1)![1] = end
      else if (!delimiter || behavior !== 'Removed') pieces.push([done, end])
      done = end
      before = delimiter
    }
    for (const { index, 0: found } of source.text.matchAll(pattern)) {
      if (index > done) add(index, invert)
      add(index + found.length, !invert)
    }
    if (done < source.text.length) add(source.text.length, invert)
    return pieces.filter(([start, end]) => start < end).map(([start, end]) => part(source, start, end))
  }
}

const eachInTurn =
  (...steps: (PreTokenize | false)[]): PreTokenize =>
  (source) =>
    steps.reduce((words, step) => (step ? words.flatMap(step) : words), [source])

export function preTokenizerOf(stage: TokenizerStage | null, borrowed: Borrowed): PreTokenize {
  if (!stage) return eachInTurn()
  switch (stage.type) {
    case 'Sequence':
      return eachInTurn(...(stage.pretokenizers as TokenizerStage[]).map((one) => preTokenizerOf(one, borrowed)))
    case 'BertPreTokenizer':
      return eachInTurn(splitting(SPACE, 'Removed'), splitting(PUNCTUATION, 'Isolated'))
    case 'Whitespace':
      return splitting(WORDS, 'Removed', true)
    case 'WhitespaceSplit':
      return splitting(SPACE, 'Removed')
    case 'CharDelimiterSplit':
      return splitting(borrowed.pattern({ String: stage.delimiter }), 'Removed')
    case 'Punctuation':
      return splitting(PUNCTUATION, stage.behavior ?? 'Isolated')
    case 'Digits':
      return splitting(/\p{N}/gu, stage.individual_digits ? 'Isolated' : 'Contiguous')
    case 'FixedLength':
      return splitting(new RegExp(`[^]{1,${Number(stage.length ?? 5)}}`, 'gu'), 'Isolated')
    case 'Split':
      return splitting(borrowed.pattern(stage.pattern), stage.behavior ?? 'Isolated', stage.invert)
    case 'Metaspace':
      return metaspace(stage, borrowed)
    case 'ByteLevel':
      return eachInTurn(
        stage.add_prefix_space && ((source) => [source.text.startsWith(' ') ? source : prefixed(source, ' ')]),
        (stage.use_regex ?? true) && splitting(borrowed.pattern({ Regex: GPT2_WORDS }), 'Isolated'),
        asNormalizer(stage, borrowed),
      )
    // Only files made for Transformers.js have this one.
    case 'Replace':
      return asNormalizer(stage, borrowed)
    default:
      throw unknownStage('pre_tokenizer', stage)
  }
}

function asNormalizer(stage: TokenizerStage, borrowed: Borrowed): PreTokenize {
  const normalize = normalizerOf(stage, borrowed)
  return (source) => [normalize(source)]
}

function metaspace(stage: TokenizerStage, borrowed: Borrowed): PreTokenize {
  const mark: string = stage.replacement ?? '▁'
  const scheme = stage.prepend_scheme ?? (stage.add_prefix_space === false ? 'never' : 'always')
  const marked: PreTokenize = (source) => {
    const spelled = replaced(source, / /g, mark)
    const wanted = scheme === 'always' || (scheme === 'first' && source.starts[0] === 0)
    return [wanted && !spelled.text.startsWith(mark) ? prefixed(spelled, mark) : spelled]
  }
  return eachInTurn(marked, (stage.split ?? true) && splitting(borrowed.pattern({ String: mark }), 'MergedWithNext'))
}
