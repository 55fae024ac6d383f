import { GateInputError, messageOf } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { showPath } from '../formats/files.ts'
import { readJson } from '../formats/text-file.ts'
import { readBeside, resolveModelFile } from './model-file.ts'

export interface Encoding {
  ids: number[]
  typeIds: number[] | undefined
}

/** A Hugging Face tokenizer. It never pads or truncates, whatever its file asks for. */
export interface Tokenizer {
  /** As the model is fed: with its special tokens. */
  encode(text: string, pair?: string): Encoding
  /** The text's own tokens. */
  tokenize(text: string): number[]
  detokenize(tokens: number[]): string
  padId: number
  /** The tokenizer_config.json beside it, or an empty object. */
  config: Record<string, unknown>
}

/** The tokenizer.json that a `tokenizer` option names: the file itself, or its folder or `hf:` repository. */
export function tokenizerFile(tokenizer: string): string {
  return /\.json$/i.test(tokenizer) ? tokenizer : `${tokenizer.replace(/[\\/]+$/, '')}/tokenizer.json`
}

export async function loadTokenizer(tokenizer: string, signal?: AbortSignal): Promise<Tokenizer> {
  const file = tokenizerFile(tokenizer)
  const json = await readJson(await resolveModelFile(file, signal))
  const config = await readBeside(file, 'tokenizer_config.json', signal)
  const { Tokenizer: Library } = await import('@huggingface/tokenizers')
  try {
    const library = new Library(json as object, config)
    const padding = (json as { padding?: { pad_id?: number } | null }).padding
    return {
      encode(text, pair) {
        const encoding = library.encode(text, { text_pair: pair ?? null, return_token_type_ids: true })
        return { ids: encoding.ids, typeIds: encoding.token_type_ids }
      },
      tokenize: (text) => library.encode(text, { add_special_tokens: false }).ids,
      detokenize: (tokens) =>
        tokens.length === 0 ? '' : library.decode(tokens, { clean_up_tokenization_spaces: false }),
      padId: padding?.pad_id ?? (typeof config.pad_token === 'string' ? library.token_to_id(config.pad_token) : 0) ?? 0,
      config,
    }
  } catch (error) {
    throw new GateInputError(`${showPath(file)} is not a Hugging Face tokenizer: ${printable(messageOf(error), 200)}`)
  }
}
