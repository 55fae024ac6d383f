import { type Aligned, type Edit, edited, prefixed, replaced } from './aligned.ts'
import { charsmapNormalizer } from './charsmap.ts'
import { type Borrowed, type TokenizerStage, unknownStage } from './stage.ts'

export type Normalize = (source: Aligned) => Aligned

/** A character with all that may compose with it: marks, Hangul's letters and half-width voicing signs. */
const COMPOSABLE = /[^][\p{M}\u1160-\u11ff\u3131-\u318e\uff9e-\uffdc]+|\P{ASCII}/gu
const BERT_CONTROL = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\ufffd]/gu
const BERT_CHINESE =
  /[\u4e00-\u9fff\u3400-\u4dbf\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\uf900-\ufaff\u{2f800}-\u{2fa1f}]/gu
const NMT_CONTROL = /(?![\0\t\n\f\r])(?=\p{ASCII})\p{Cc}|[\x8f\x9f]/gu
const NMT_SPACE = /[\t\n\f\r\u1680\u200b-\u200f\u2028\u2029\u2581\ufeff\ufffd]/gu

const replacing =
  (pattern: RegExp, by: Parameters<typeof replaced>[2]): Normalize =>
  (source) =>
    replaced(source, pattern, by)

const inTurn =
  (...steps: (Normalize | false | undefined)[]): Normalize =>
  (source) =>
    steps.reduce<Aligned>((text, step) => (step ? step(text) : text), source)

// One edit for each run of characters that has as many parts before as after, so the others keep their own places.
function formEdits({ index, 0: whole }: RegExpExecArray, form: string): Edit[] {
  const partsOf = (text: string): number => Array.from(text.normalize(form.replace('C', 'D'))).length
  const normal = whole.normalize(form)
  if (normal === whole) return []
  const after = Array.from(normal)
  const edits: Edit[] = []
  let [at, old, now, owed] = [index, '', '', 0]
  for (const character of whole) {
    old += character
    for (owed += partsOf(character); owed > 0; now += after.shift()) owed -= partsOf(after[0]!)
    if (owed < 0) continue
    edits.push([at, old, now])
    at += old.length
    old = now = ''
  }
  return edits
}

const toForm =
  (form: string): Normalize =>
  (source) =>
    edited(source, Array.from(source.text.matchAll(COMPOSABLE), (match) => formEdits(match, form)).flat())

// One character at a time, so a sigma at the end of a word does not take its final form.
const lowercase = replacing(/\p{Changes_When_Lowercased}/gu, (old) => old.toLowerCase())

export function normalizerOf(stage: TokenizerStage | null, borrowed: Borrowed): Normalize {
  if (!stage) return inTurn()
  switch (stage.type) {
    case 'Sequence':
      return inTurn(...(stage.normalizers as TokenizerStage[]).map((one) => normalizerOf(one, borrowed)))
    case 'BertNormalizer':
      return inTurn(
        stage.clean_text && inTurn(replacing(BERT_CONTROL, ''), replacing(/\p{White_Space}/gu, ' ')),
        stage.handle_chinese_chars && replacing(BERT_CHINESE, (old) => ` ${old} `),
        (stage.strip_accents ?? stage.lowercase) && inTurn(toForm('NFD'), replacing(/\p{Mn}/gu, '')),
        stage.lowercase && lowercase,
      )
    case 'NFC':
    case 'NFD':
    case 'NFKC':
    case 'NFKD':
      return toForm(stage.type)
    case 'Lowercase':
      return lowercase
    case 'StripAccents':
      return replacing(/\p{M}/gu, '')
    case 'Strip':
      return inTurn(
        stage.strip_left && replacing(/^\p{White_Space}+/gu, ''),
        stage.strip_right && replacing(/(?<!\p{White_Space})\p{White_Space}+$/gu, ''),
      )
    case 'Replace':
      return replacing(borrowed.pattern(stage.pattern), stage.content as string)
    case 'Prepend':
      return (source) => prefixed(source, stage.prepend)
    case 'Precompiled':
      return charsmapNormalizer(stage.precompiled_charsmap ?? '')
    case 'Nmt':
      return inTurn(replacing(NMT_CONTROL, ''), replacing(NMT_SPACE, ' '))
    case 'ByteLevel':
      return replacing(/[^!-~]/gu, (old) => borrowed.spellBytes(old))
    default:
      throw unknownStage('normalizer', stage)
  }
}
