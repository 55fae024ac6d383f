import type { ChatPrompt } from '../backend.ts'
import type { Ollama } from './ollama.ts'
import type { Vocabulary } from './tokens.ts'

/** A chat request as the model reads it. */
export interface PromptRenderer {
  tokens: (request: Record<string, unknown>) => Promise<number[]>
  whole(request: Record<string, unknown>): Promise<ChatPrompt>
}

/** What a server offers beyond chat. */
export interface Offer {
  /** Whether it is known to obey the members that continue a message and avoid the cache, as vLLM and SGLang do. */
  obeys: boolean
  /** Whose own endpoints and members it has. */
  dialect: 'llama-server' | 'vllm' | 'sglang' | undefined
  ollama: Ollama | undefined
  /** llama-server's `/props`, and the sampling settings among them. Empty for any other. */
  props: Record<string, unknown>
  settings: Record<string, unknown>
  prompts: PromptRenderer | undefined
  /** A chat request as the model reads it. Only llama-server and Ollama show this. */
  render: ((request: object) => Promise<unknown>) | undefined
  contextSize: number | undefined
  /** llama-server's own name for the model that answers. */
  servedModel: string | undefined
  vision: boolean
  vocabulary: Vocabulary | undefined
  /** `vocabulary` is the user's file, which may not be the server's. */
  hasOwnTokenizer: boolean
  /** The tokens of a chat request after its template. Only llama-server has this. */
  templated: ((request: Record<string, unknown>) => Promise<number[]>) | undefined
  /** A text's tokens with the special ones, and how many tokens there are. Likewise. */
  whole: { tokenize(text: string): Promise<number[]>; vocabulary: number } | undefined
}

/** The text's own tokens. With no tokenizer, words give a floor: a token does not span two. */
export async function leastTokens({ vocabulary }: Offer, text: string): Promise<number> {
  return vocabulary ? (await vocabulary.tokenize(text)).length : (text.match(/\S+/g)?.length ?? 0)
}
