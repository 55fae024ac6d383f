import { given } from '../../base/options.ts'
import type { SpecialTokens } from '../backend.ts'
import type { Client } from './client.ts'

export interface Vocabulary {
  tokenize: (text: string) => Promise<number[]>
  detokenize(tokens: number[]): Promise<string>
}

export const isTokenList = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every(Number.isSafeInteger)

// llama-server reads `content`; vLLM and SGLang read `prompt`. Each ignores the other's members.
export function tokenizeBody(model: string, text: string, special = false): object {
  return { model, content: text, add_special: special, parse_special: false, prompt: text, add_special_tokens: special }
}

export function readTokens(client: Client, { tokens }: Record<string, unknown>): number[] {
  if (isTokenList(tokens)) return tokens
  throw client.error('answered /tokenize without token ids')
}

export function serverVocabulary(client: Client, model: string): Vocabulary {
  return {
    tokenize: async (text) =>
      text ? readTokens(client, await client.json('tokenize', tokenizeBody(model, text))) : [],
    async detokenize(tokens) {
      const reply = await client.json('detokenize', { model, tokens, skip_special_tokens: false })
      const text = reply.content ?? reply.prompt ?? reply.text
      if (typeof text !== 'string') throw client.error('answered /detokenize without text')
      return text
    },
  }
}

/** `props` are llama-server's, which spell its BOS and EOS. Other servers show only a BOS that they add. */
export async function statedTokens(
  client: Client,
  model: string,
  props: Record<string, unknown>,
): Promise<SpecialTokens | undefined> {
  const ask = async (body: object): Promise<number[] | undefined> => {
    const tokens = (await client.jsonIfOffered('tokenize', body))?.tokens
    return isTokenList(tokens) && tokens.length > 0 ? tokens : undefined
  }
  async function idOf(spelling: unknown): Promise<number | undefined> {
    if (typeof spelling !== 'string') return undefined
    const ids = await ask({ model, content: spelling, add_special: false, parse_special: true })
    // An ordinary token may be read as another, with a space in front.
    return ids?.length === 1 && (await serverVocabulary(client, model).detokenize(ids)) === spelling
      ? ids[0]
      : undefined
  }
  const [plain, special] = [await ask(tokenizeBody(model, 'a')), await ask(tokenizeBody(model, 'a', true))]
  if (!plain || !special) return undefined
  const addsBos = special.length > plain.length && special[1] === plain[0]
  return given({ bos: addsBos ? special[0] : await idOf(props.bos_token), addsBos, eos: await idOf(props.eos_token) })
}
