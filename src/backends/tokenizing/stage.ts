/** A normaliser, pre-tokenizer, model or post-processor, as a tokenizer.json describes it. */
export interface TokenizerStage {
  type?: string
  // oxlint-disable-next-line typescript/no-explicit-any -- each type has settings of its own
  [setting: string]: any
}

/** What is used of `@huggingface/tokenizers`, whose own declarations do not resolve under Node's rules. */
export interface TokenizerLibrary {
  Tokenizer: new (
    json: object,
    config: object,
  ) => {
    model: LibraryModel
    decode(ids: number[], options: object): string
    token_to_id(token: string): number | undefined
  }
  ByteLevelPreTokenizer: new (config: object) => { pre_tokenize_text(text: string): string[] }
  SplitPreTokenizer: new (config: object) => { pattern: RegExp }
}

export interface LibraryModel {
  (words: string[]): string[]
  tokens_to_ids: Map<string, number>
  unk_token: string
}

/** What the JavaScript library does as the Rust one does, and so is left to it. */
export interface Borrowed {
  /** A `{ String }` or a `{ Regex }` in Oniguruma's syntax. */
  pattern(source: unknown): RegExp
  /** Spells each UTF-8 byte as one visible character. */
  spellBytes(text: string): string
}

export const unknownStage = (kind: string, { type }: TokenizerStage): Error =>
  new Error(`its ${kind} ${type} is not supported`)
