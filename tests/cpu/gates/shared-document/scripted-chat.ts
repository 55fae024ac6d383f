import { seededRandom } from '../../../../src/base/random.ts'
import { firstDifference } from '../../../../src/kinds/generation/split.ts'

const END = 0
const LETTERS = 'abcde '
const encode = (text: string) => Array.from(text, (character) => character.codePointAt(0)!)
const decode = (tokens: number[]) => String.fromCodePoint(...tokens)

export const render = ({ messages }) =>
  `${messages.map(({ role, content }) => `<${role}>${content}`).join('')}<assistant>`

/** A token is a character. The next one depends on all before it, and leads the runner-up by `gap` logits. */
function rank(tokens: number[], gap: number): { tokens: number[]; logits: number[] } {
  const letters = seededRandom(decode(tokens)).shuffled(encode(LETTERS.trim()))
  const order = [...(tokens.length % 2 === 0 ? [32, ...letters] : [...letters, 32]), END]
  return { tokens: order, logits: order.map((_, at) => [0, -gap][at] ?? -6 - at) }
}

/**
 * A chat model behind a prefix cache of one prompt. On a hit, `choose` picks each token from the ranked ones, and `change`
 * may then edit the reply.
 */
export function cachedChat({ gap = 5, choose, change, reuse = (shared) => shared }: any = {}) {
  let held: number[] = []
  const requests: any[] = []
  const chat = (request, { cache = 'warm' } = {}) => {
    requests.push({ ...request, cache })
    const prompt = encode(render(request))
    const shared = Math.min(prompt.length - 1, firstDifference(prompt, held) ?? Infinity)
    const cached = cache === 'warm' ? reuse(shared, request) : 0
    const tokens: number[] = []
    while (tokens.length < request.max_tokens && tokens.at(-1) !== END) {
      const ranked = rank([...prompt, ...tokens], gap).tokens
      tokens.push((cached > 0 ? choose?.(ranked, tokens.length, request) : undefined) ?? ranked[0])
    }
    held = [...prompt, ...tokens]
    const reply = {
      message: { content: decode(tokens.filter((token) => token !== END)) },
      finish_reason: tokens.at(-1) === END ? 'stop' : 'length',
      tokens,
      usage: {
        prompt_tokens: prompt.length,
        completion_tokens: tokens.length,
        prompt_tokens_details: { cached_tokens: cached },
      },
    }
    change?.(reply, cache, request)
    return reply
  }
  const scoring = {
    tokenize: encode,
    detokenize: decode,
    specialTokens: { eos: END },
    chatPrompt: (request) => ({ text: render(request), tokens: encode(render(request)) }),
    *topTokens({ tokens, from }) {
      for (let at = from; at < tokens.length; at++) yield { ...rank(tokens.slice(0, at + 1), gap), logSum: 1 }
    },
  }
  return { chat, scoring, requests }
}

/** `by` is how the gate can judge its replies. */
export function chatBackend(by: 'regret' | 'text', options: object = {}) {
  const { chat, scoring, requests } = cachedChat(options)
  return { name: 'scripted chat', open: () => ({ chat, ...(by === 'regret' && scoring) }), requests } as any
}

export const garbageAfter = (count: number) => (_, at: number) => (at >= count ? encode('!')[0] : undefined)
