import { GateInputError, isRecord, messageOf } from '../base/errors.ts'
import { sum } from '../base/statistics.ts'
import { printable } from '../base/text.ts'
import { showPath } from '../formats/files.ts'
import { readJson } from '../formats/text-file.ts'
import type { Texts } from './heads/classifier.ts'
import { readBeside, resolveModelFile } from './model-file.ts'
import { type AddedToken, addedTokenSplitter, type Stretch } from './tokenizing/added-tokens.ts'
import { align } from './tokenizing/aligned.ts'
import { modelOf } from './tokenizing/models.ts'
import { normalizerOf } from './tokenizing/normalizers.ts'
import { preTokenizerOf } from './tokenizing/pre-tokenizers.ts'
import type { Borrowed, LibraryModel, TokenizerLibrary, TokenizerStage } from './tokenizing/stage.ts'
import { longestFirst, templateOf } from './tokenizing/template.ts'

interface Bounds {
  start: number
  end: number
}

export interface Encoding {
  ids: number[]
  typeIds: number[]
  /** Tokens were left out, to keep within the limit. */
  cut: boolean
  /** The first text's words: the place of each one's first token, and its bounds in UTF-16 units, without spaces. */
  words: { token: number; start: number; end: number }[]
}

/** A Hugging Face tokenizer, as the Rust library runs it. It never pads or cuts by itself, whatever its file asks for. */
export interface Tokenizer {
  /** As the model is fed: with its special tokens, which stay when the rest is cut to make `limit` in all. */
  encode(texts: Texts, limit?: number): Encoding
  /** Where each token of `encode([text])` stands, without spaces. A special token, or one of spaces, has no place. */
  bounds(text: string): (Bounds | undefined)[]
  /** The text's own tokens. */
  tokenize(text: string): number[]
  detokenize(tokens: number[]): string
  /** The id of a special token that the config names, such as `eos_token`. */
  special(name: string): { id: number; text: string } | undefined
  padId: number
  /** Its tokenizer.json, as it was named. */
  file: string
  /** Whether its BERT normaliser, if it has one, folds case. */
  lowercases: boolean | undefined
  /** How many tokens it knows. */
  size: number
  /** The tokenizer_config.json beside it, or an empty object. */
  config: Record<string, unknown>
}

interface PlacedToken {
  id: number
  word: number
  start: number
  end: number
}

/** The tokenizer.json that a `tokenizer` option names: the file itself, or its folder or `hf:` repository. */
export function tokenizerFile(tokenizer: string): string {
  return /\.json$/i.test(tokenizer) ? tokenizer : `${tokenizer.replace(/[\\/]+$/, '')}/tokenizer.json`
}

/** `lowercase` folds case ahead of the file's own normaliser. */
export async function loadTokenizer(tokenizer: string, signal?: AbortSignal, lowercase = false): Promise<Tokenizer> {
  const file = tokenizerFile(tokenizer)
  const json = (await readJson(await resolveModelFile(file, signal))) as TokenizerStage
  const config = await readBeside(file, 'tokenizer_config.json', signal)
  const tokenizers = (await import('@huggingface/tokenizers')) as unknown as TokenizerLibrary
  try {
    if (!isRecord(json) || !isRecord(json.model)) throw new Error('it has no model')
    const normalizers = [lowercase ? { type: 'Lowercase' } : null, json.normalizer]
    const lowercases = json.normalizer?.type === 'BertNormalizer' ? Boolean(json.normalizer.lowercase) : undefined
    return {
      file,
      lowercases,
      ...build({ ...json, normalizer: { type: 'Sequence', normalizers } }, config, tokenizers),
    }
  } catch (error) {
    throw new GateInputError(
      `${showPath(file)} is not a Hugging Face tokenizer that can be run here: ${printable(messageOf(error), 200)}`,
    )
  }
}

// The JavaScript library gives no offsets, and splits some Unicode text in its own way. So it only merges and decodes.
function build(
  json: TokenizerStage,
  config: Tokenizer['config'],
  tokenizers: TokenizerLibrary,
): Omit<Tokenizer, 'file' | 'lowercases'> {
  const stages = { normalizer: null, pre_tokenizer: null, post_processor: null }
  const library = new tokenizers.Tokenizer({ added_tokens: [], decoder: null, ...json, ...stages }, config)
  const model = library.model
  const size = model.tokens_to_ids.size
  const added: AddedToken[] = json.added_tokens ?? []
  // The library would also spell parts of words with the added tokens.
  for (const { content } of added) if (!Object.hasOwn(json.model.vocab, content)) model.tokens_to_ids.delete(content)

  const tokensOf = splitter(json, added, model, tokenizers)
  const templates = [templateOf(json.post_processor, 1), templateOf(json.post_processor, 2)]
  const keepsEnd = (config.truncation_side ?? json.truncation?.direction?.toLowerCase()) === 'left'

  function encode(texts: Texts, limit = Infinity): Encoding {
    const whole = texts.filter((text) => text !== undefined).map(tokensOf)
    const template = templates[whole.length - 1]!
    const lengths = whole.map(({ length }) => length)
    const room = limit - template.filter((slot) => 'id' in slot).length
    // With no room for any of the text, it is left whole, to be refused.
    const cut = sum(lengths) > room && room >= whole.length
    const counts = cut ? longestFirst(lengths, room) : lengths
    const kept = whole.map((all, at) => (keepsEnd ? all.slice(all.length - counts[at]!) : all.slice(0, counts[at])))

    const encoding: Encoding = { ids: [], typeIds: [], cut, words: [] }
    for (const slot of template) {
      if ('text' in slot && slot.text === 0) encoding.words = wordsOf(texts[0], kept[0]!, encoding.ids.length)
      for (const { id } of 'id' in slot ? [slot] : kept[slot.text]!) {
        encoding.ids.push(id)
        encoding.typeIds.push(slot.type)
      }
    }
    return encoding
  }

  function special(name: string): ReturnType<Tokenizer['special']> {
    const token = config[name]
    const text = isRecord(token) ? token.content : token
    if (typeof text !== 'string') return undefined
    const id = added.find(({ content }) => content === text)?.id ?? library.token_to_id(text)
    return id === undefined ? undefined : { id, text }
  }

  return {
    encode,
    bounds: (text) =>
      templates[0]!.flatMap((slot) => ('id' in slot ? [undefined] : tokensOf(text).map((one) => trimmed(text, one)))),
    tokenize: (text) => tokensOf(text).map(({ id }) => id),
    detokenize: (tokens) =>
      tokens.length === 0 ? '' : library.decode(tokens, { clean_up_tokenization_spaces: false }),
    special,
    padId: json.padding?.pad_id ?? special('pad_token')?.id ?? 0,
    size,
    config,
  }
}

function splitter(
  json: TokenizerStage,
  added: AddedToken[],
  model: LibraryModel,
  tokenizers: TokenizerLibrary,
): (text: string) => PlacedToken[] {
  const bytes = new tokenizers.ByteLevelPreTokenizer({ use_regex: false })
  const borrowed: Borrowed = {
    pattern: (pattern) => new tokenizers.SplitPreTokenizer({ pattern, invert: true }).pattern,
    spellBytes: (text) => bytes.pre_tokenize_text(text).join(''),
  }
  const normalize = normalizerOf(json.normalizer, borrowed)
  const preTokenize = preTokenizerOf(json.pre_tokenizer, borrowed)
  const spell = modelOf(json.model, model)
  const isNormalized = ({ normalized, special }: AddedToken): boolean => normalized ?? !special
  const splitRaw = addedTokenSplitter(added.filter((token) => !isNormalized(token)))
  const splitNormalized = addedTokenSplitter(
    added.filter(isNormalized).map((token) => ({ ...token, content: normalize(align(token.content)).text })),
  )
  const unlessAdded = (step: (text: Stretch) => Stretch[]) => (stretch: Stretch) =>
    stretch.id === undefined ? step(stretch).filter(({ text }) => text) : [stretch]

  return (whole) =>
    splitRaw(align(whole))
      .flatMap(unlessAdded((stretch) => splitNormalized(normalize(stretch))))
      .flatMap(unlessAdded(preTokenize))
      .flatMap(({ id, text, starts, ends }, word) => {
        const tokens = id === undefined ? spell(text) : [{ id, length: text.length }]
        const last = text.length - 1
        let done = 0
        return tokens.map((token) => {
          const start = starts[Math.min(done, last)]!
          done += token.length
          return { id: token.id, word, start, end: ends[done - 1]! }
        })
      })
}

function wordsOf(text: string, tokens: PlacedToken[], before: number): Encoding['words'] {
  const words: Encoding['words'] = []
  for (const [at, { word, start, end }] of tokens.entries()) {
    if (tokens[at - 1]?.word === word) words.at(-1)!.end = end
    else words.push({ token: before + at, start, end })
  }
  return words.flatMap((word) => {
    const bounds = trimmed(text, word)
    return bounds ? [{ token: word.token, ...bounds }] : []
  })
}

function trimmed(text: string, { start, end }: Bounds): Bounds | undefined {
  const own = text.slice(start, end)
  const from = end - own.trimStart().length
  return from < end ? { start: from, end: from + own.trim().length } : undefined
}
