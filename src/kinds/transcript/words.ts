const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]`
const PUNCTUATION = String.raw`[\p{Terminal_Punctuation}\p{Quotation_Mark}¿¡…—]`
const LETTER = String.raw`[\p{L}\p{M}]`

/** Punctuation that is part of a word or a number: 3.5, 10:30, .5, example.com, don't, 6'2". */
const KEPT = [
  String.raw`(?<=\p{N})${PUNCTUATION}(?=\p{N})`,
  String.raw`(?<!\.)\.(?=[\p{L}\p{N}])`,
  String.raw`(?<!${LETTER}),(?=\p{N})`,
  String.raw`(?<=${LETTER})'(?=${LETTER})`,
  String.raw`(?<=\p{N})['"]`,
].join('|')

const BETWEEN_UNSPACED = new RegExp(`(?<=${UNSPACED})${PUNCTUATION}+(?=${UNSPACED})`, 'gu')
const SENTENCE_PUNCTUATION = new RegExp(`(?!${KEPT})${PUNCTUATION}`, 'gu')

/** Without case and sentence punctuation. Signs, digits, brackets and the marks of every script stay. */
export function fold(text: string): string {
  return text
    .toLowerCase()
    .normalize('NFC')
    .replaceAll('’', "'")
    .replace(BETWEEN_UNSPACED, '')
    .replace(SENTENCE_PUNCTUATION, ' ')
}

export function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? []
}
