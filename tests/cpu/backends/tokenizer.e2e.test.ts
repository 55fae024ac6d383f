import { join } from 'node:path'
import { expect, test } from 'vitest'
import { TOKENS } from '../../../src/backends/probe/vocabulary.ts'
import { loadTokenizer } from '../../../src/backends/tokenizer.ts'
import { wordPieces } from '../../support/onnx-models.ts'
import { scratch } from '../../support/project.ts'
import { without } from '../../support/python.ts'
import { differencesFromRust, inputsOf, variedTexts } from '../../support/rust-tokenizer.ts'

const texts = variedTexts(100)
// Every character is a token, with another id at the start of a word, so any other split or spelling shows.
const characters = [
  ...new Set([...texts.flatMap((text) => [text, text.toLowerCase(), text.normalize('NFKD')]), ...TOKENS].join('')),
]
const base = JSON.parse(wordPieces(...characters, ...characters.map((one) => `##${one}`)))
const size = Object.keys(base.model.vocab).length
const ids = (tokens: string[]) => Object.fromEntries(tokens.map((token, id) => [token, id]))
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`)
const LETTERS = ['<unk>', '[CLS]', '[SEP]', ...'▁abcdefghijklmnopqrstuvwxyz'.split(''), 'lo', 'ng', 'long']
const MERGES = ['l o', 'n g', 'lo ng']
const byteLevel = { type: 'ByteLevel', add_prefix_space: true, trim_offsets: false }
const added = (content: string, at: number, flags: object) => ({
  id: size + at,
  content,
  special: false,
  normalized: false,
  single_word: false,
  lstrip: false,
  rstrip: false,
  ...flags,
})

const VARIANTS: object[] = [
  {},
  ...[
    ...['NFC', 'NFD', 'NFKC', 'NFKD', 'Lowercase', 'StripAccents', 'Nmt', 'ByteLevel'].map((type) => ({ type })),
    { type: 'Strip', strip_left: true, strip_right: true },
    { type: 'Prepend', prepend: '▁' },
    { type: 'Replace', pattern: { Regex: '\\s{2,}' }, content: ' ' },
    { ...base.normalizer, lowercase: false, strip_accents: true },
  ].map((normalizer) => ({ normalizer })),
  ...[
    ...['Whitespace', 'WhitespaceSplit', 'Punctuation'].map((type) => ({ type })),
    ...[true, false].map((individual_digits) => ({ type: 'Digits', individual_digits })),
    ...['first', 'always', 'never'].map((prepend_scheme, at) => ({
      type: 'Metaspace',
      replacement: '▁',
      prepend_scheme,
      split: at > 0,
    })),
    ...['Removed', 'Isolated', 'Contiguous', 'MergedWithPrevious', 'MergedWithNext'].flatMap((behavior) =>
      [true, false].map((invert) => ({ type: 'Split', pattern: { Regex: '[\\s\\d-]' }, behavior, invert })),
    ),
    { type: 'CharDelimiterSplit', delimiter: '.' },
    { type: 'FixedLength', length: 3 },
    byteLevel,
  ].map((pre_tokenizer) => ({ normalizer: null, pre_tokenizer })),
  ...[
    { type: 'WordLevel', vocab: ids(LETTERS), unk_token: '<unk>' },
    { type: 'BPE', vocab: ids(LETTERS), merges: MERGES },
    { type: 'BPE', vocab: ids(LETTERS), merges: MERGES, unk_token: '<unk>', fuse_unk: true },
    { type: 'BPE', vocab: ids([...LETTERS, ...BYTES]), merges: MERGES, unk_token: '<unk>', byte_fallback: true },
    ...[true, false].map((byte_fallback) => ({
      type: 'Unigram',
      unk_id: 0,
      byte_fallback,
      vocab: [...LETTERS, ...BYTES].map((token, at) => [token, -1 - (at % 7) / 3]),
    })),
  ].map((model) => ({ model })),
  { post_processor: null },
  {
    post_processor: {
      type: 'RobertaProcessing',
      cls: ['[CLS]', 1],
      sep: ['[SEP]', 2],
      trim_offsets: false,
      add_prefix_space: false,
    },
  },
  { post_processor: { type: 'Sequence', processors: [base.post_processor, byteLevel] } },
  {
    pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first' },
    added_tokens: [
      added('<mask>', 0, { lstrip: true }),
      added('[MASK]', 1, { rstrip: true, special: true }),
      added('or', 2, { single_word: true }),
      added('ZÜRICH', 3, { normalized: true }),
      added('long', 4, {}),
      added('longlong', 5, {}),
    ],
  },
]

const fileOf = (variant: object) =>
  join(scratch({ 'tokenizer.json': JSON.stringify({ ...base, ...variant }) }), 'tokenizer.json')

test('every stage gives the ids and the words that the Rust library does', { timeout: 120_000 }, async ({ skip }) => {
  skip(...without('tokenizers'))
  const found = await differencesFromRust(VARIANTS.map(fileOf), inputsOf(texts))
  const firsts = found.flatMap((all, at) =>
    all.length > 0
      ? [
          [
            JSON.stringify(VARIANTS[at]).slice(0, 150),
            all.length,
            JSON.stringify(all.sort((a, b) => a.texts.join().length - b.texts.join().length)[0]).slice(0, 700),
          ],
        ]
      : [],
  )
  expect(firsts).toEqual([])
})

test('a capital sigma, an astral ideograph and a fraction are split as in Rust', async () => {
  const vocab = ids(['[UNK]', '[CLS]', '[SEP]', 'οδοσ', 'οδος', '𠮷', 'a', '½'])
  const model = { ...base.model, vocab }
  expect((await loadTokenizer(fileOf({ model }))).tokenize('ΟΔΟΣ a𠮷a')).toEqual([3, 6, 5, 6])
  const pre_tokenizer = { type: 'Digits', individual_digits: true }
  expect((await loadTokenizer(fileOf({ model, pre_tokenizer }))).tokenize('a½')).toEqual([6, 7])
})

test('a stage that is not supported is refused by name', async () => {
  await expect(loadTokenizer(fileOf({ pre_tokenizer: { type: 'UnicodeScripts' } }))).rejects.toThrow(
    /tokenizer\.json .* its pre_tokenizer UnicodeScripts is not supported/,
  )
})
