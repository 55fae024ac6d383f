export const SPECIAL_TOKENS = ['<|probe_unknown|>', '<|probe_begin|>', '<|probe_end|>']

/** Byte-level BPE spells each byte as one visible character: itself where it is one, else the next free from U+0100. */
function byteTokens(): string[] {
  let next = 0x100
  return Array.from({ length: 256 }, (_, byte) => {
    const visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad)
    return String.fromCharCode(visible ? byte : next++)
  })
}

/** The token for a byte is that byte plus 3. There are no merges. */
export const TOKENS = [...SPECIAL_TOKENS, ...byteTokens()]

/** The vocabulary as a Hugging Face tokenizer.json. */
export function tokenizerJson(): string {
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: true }
  const plain = { single_word: false, lstrip: false, rstrip: false, normalized: false }
  return JSON.stringify({
    version: '1.0',
    truncation: null,
    padding: null,
    added_tokens: SPECIAL_TOKENS.map((content, id) => ({ id, content, ...plain, special: true })),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(TOKENS.map((token, id) => [token, id])), merges: [] },
  })
}
