import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadTokenizer } from '../../src/backends/tokenizer.ts'
import { seededRandom } from '../../src/base/random.ts'
import { run, scratch } from './project.ts'
import { PYTHON, scriptWith } from './python.ts'

const WRITTEN = [
  "Robin's colleagues didn't fly to São Paulo, Zürich or Kraków; they'll go in 2031.",
  'ΟΔΟΣ ΑΘΗΝΑΣ ΚΑΙ ΟΔΥΣΣΕΥΣ. Η οδός είναι κλειστή.',
  'İstanbul ILIK ırmak, STRAẞE und Straße, ǅemal, ﬁne ﬂour',
  'add ½ cup, 2² or ٣٤٥ or १२३ or Ⅻ or ①, at 3.14159 and 1,000,000',
  'Съешь же ещё этих мягких французских булок, Йошкар-Ола',
  'مَرْحَبًا بالعالم، كيف حالك؟ ﷺ שָׁלוֹם עוֹלָם',
  'नमस्ते दुनिया, क्षत्रिय क़िला। வணக்கம் உலகம் বাংলা ভাষা',
  'สวัสดีครับ น้ำทำงาน ສະບາຍດີ ជំរាបសួរ မင်္ဂလာပါ བོད་སྐད་',
  '東京都に住む𠮷田さんは、北京と𪚲𫠠𫤠豈へ行った。ｶﾞｷﾞﾊﾟ　ＡＢＣ～㈱がぱ',
  '안녕하세요, 서울특별시입니다 ㅋㅋㅏ',
  'Tiếng Việt có nhiều dấu: Nguyễn Thị Hường',
  'ሰላም ዓለም። გამარჯობა Բարեւ ᏣᎳᎩ',
  '👩‍👩‍👧 👍🏽 🇧🇷 ❤️ 1️⃣ 𝐁𝐨𝐥𝐝 𝔘𝔫𝔦 𐐀𐐨 ™️ Ⓜ️',
  'a ------- b ——— c ........ d ====== e _____ f !!!??? «g» “h” ¿i?',
  '  two  spaces\tand\r\nlines\n\n\nno\u00a0break\u2009thin\u3000wide\u0085next\u2028line  ',
  '\ufeffzero\u200bwidth\u200djoiner soft\u00adhyphen \u202eover\u202c \0nul \x07bell \x1f\x7f \ufffd \ue000',
  'def f(x):\n    return x[0]**2 + {"k": `v`}  # https://example.org/a_b?c=d&e',
  'a [MASK] b[SEP]c <mask> d</s>e <s> <unk> <|endoftext|> <|im_start|>x <extra_id_0> ▁ ▁▁a Ġb ##c',
  `${'long'.repeat(30)} Z\u0351\u036b\u0343a\u0300\u0316l\u0327go \u0301alone`,
  '',
  ' ',
]

/** Texts in many scripts, composed and decomposed, and seeded shuffles of their parts. */
export function variedTexts(shuffles: number): string[] {
  const written = WRITTEN.flatMap((text) => [text, text.normalize('NFD'), text.toUpperCase()])
  const characters = Array.from(written.join(''))
  const random = seededRandom('texts')
  const below = (count: number) => Math.floor(random.next() * count)
  const piece = () => {
    const start = below(characters.length)
    return characters.slice(start, start + 1 + below(8)).join('')
  }
  return [
    ...written,
    written.join(' '),
    ...Array.from({ length: shuffles }, () => Array.from({ length: 6 }, piece).join('')),
  ]
}

const RUST = `
import json, sys
from tokenizers import Tokenizer

def encoded(tokenizer, texts, limit):
    tokenizer.enable_truncation(limit) if limit else tokenizer.no_truncation()
    encoding, words = tokenizer.encode(*texts), {}
    for at, (word, side, (start, end)) in enumerate(zip(encoding.word_ids, encoding.sequence_ids, encoding.offsets)):
        if word is not None and side == 0:
            words.setdefault(word, [at, start, end])[2] = end
    return {"ids": encoding.ids, "typeIds": encoding.type_ids, "words": list(words.values())}

job, results = json.load(open(sys.argv[1], encoding="utf8")), []
for file in job["files"]:
    tokenizer = Tokenizer.from_file(file)
    tokenizer.no_padding()
    results.append({"size": tokenizer.get_vocab_size(), "rows": [encoded(tokenizer, *one) for one in job["inputs"]]})
json.dump(results, open(sys.argv[2], "w"))
`

export type TokenizerInput = [texts: [string, string?], limit: number | null]

/** Each text whole, and the first ones also cut, in pairs, and in pairs that are cut. */
export const inputsOf = (texts: string[]): TokenizerInput[] => [
  ...texts.map((text): TokenizerInput => [[text], null]),
  ...texts.slice(0, 60).flatMap((text, at): TokenizerInput[] => [
    [[text], 8 + at],
    [[text, texts[(7 * at) % 63]], null],
    [[text, texts[(5 * at) % 63]], 8 + at],
  ]),
]

/** For each tokenizer.json: the inputs on which ours and Python's `tokenizers` differ, in ids or else in words. */
export async function differencesFromRust(files: string[], inputs: TokenizerInput[]) {
  const folder = scratch({ 'job.json': JSON.stringify({ files, inputs }) })
  const { code, output } = await run(PYTHON, [scriptWith(RUST), join(folder, 'job.json'), join(folder, 'out.json')])
  if (code !== 0) throw new Error(output)
  const results = JSON.parse(readFileSync(join(folder, 'out.json'), 'utf8'))

  const found = []
  for (const [which, file] of files.entries()) {
    const tokenizer = await loadTokenizer(file)
    const differences: { texts: unknown[]; what: string; ours: unknown; rust: unknown }[] = []
    const compare = (texts: unknown[], what: string, ours: unknown, rust: unknown) =>
      JSON.stringify(ours) === JSON.stringify(rust) || !differences.push({ texts, what, ours, rust })
    compare([], 'size', tokenizer.size, results[which].size)
    for (const [at, [texts, limit]] of inputs.entries()) {
      const [ours, rust] = [tokenizer.encode(texts, limit ?? undefined), results[which].rows[at]]
      if (!compare(texts, 'ids', [ours.ids, ours.typeIds], [rust.ids, rust.typeIds])) continue
      // Rust counts code points, and its words may hold spaces.
      const characters = Array.from(texts[0])
      const words = rust.words.flatMap(([token, start, end]: number[]) => {
        const [before, own] = [characters.slice(0, start).join(''), characters.slice(start, end).join('')]
        const from = before.length + own.length - own.trimStart().length
        return own.trim() ? [{ token, start: from, end: from + own.trim().length }] : []
      })
      compare(texts, 'words', ours.words, words)
    }
    found.push(differences)
  }
  return found
}
