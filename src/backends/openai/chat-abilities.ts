import { sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, listNames, plural } from '../../base/text.ts'
import type { Image } from '../answers.ts'
import type { Abilities } from '../backend.ts'
import { answerByReplies, type Asked, classifyByReply, type Weighed } from '../heads/language-model.ts'
import { classifyPrompt } from '../heads/prompts.ts'
import type { Chat } from './chat.ts'
import type { Client } from './client.ts'
import type { Usage } from './completion.ts'
import { refuseFiltered } from './flattened.ts'
import type { Offer } from './offer.ts'
import { OLLAMA_TOP_LOGPROBS } from './ollama.ts'
import type { TopToken } from './sampler.ts'

/** What servers write for a token that their sampler has ruled out. */
const RULED_OUT_LOGPROB = -9999
const NO_TOKENIZER = "The server has no /tokenize, so give tokenizer: the model's tokenizer.json, or its hf: repository"

export function chatAbilities(client: Client, chat: Chat, offer: Offer): Abilities {
  const { vision, vocabulary, ollama } = offer
  const weigh = optionWeigher(client, chat, offer)

  const classify = classifyByReply((asked, { images }) => weigh(asked, images, false))

  const answer = answerByReplies(async (asked, { images, mode }) => {
    const usages: (Usage & Weighed)[] = []
    // One at a time: requests that overlap go to different slots, and each slot evaluates the document.
    for (const one of asked) usages.push(await weigh(one, images, mode === 'shared'))

    const cached = sum(usages.map(({ cachedTokens = 0 }) => cachedTokens))
    if (mode === 'sequential' && cached > 0) {
      throw client.error(
        `took ${plural(cached, 'token')} from its cache when asked not to, so it is no reference for that cache`,
      )
    }
    if (mode === 'shared' && asked.length > 1 && usages.every(({ cachedTokens }) => cachedTokens === undefined)) {
      throw client.error(
        ollama
          ? 'is Ollama, which reports no cached tokens, so nothing can show that a document was reused'
          : 'reports no cached tokens: its prefix cache is off, or is not reported. vLLM needs --enable-prompt-tokens-details, and SGLang --enable-cache-report.',
      )
    }
    const { prefix, suffix } = asked[0]!
    return {
      replies: usages.map(({ weights }) => ({ weights, mass: sum(weights) })),
      documentTokens: (await chat.documentTokens(prefix, suffix)) + usages[0]!.imageTokens,
      evaluatedTokens: sum(usages.map(({ promptTokens }) => promptTokens)) - cached,
    }
  })

  return {
    ...(vocabulary && { ...vocabulary, answer }),
    vision,
    abilityNotes: notesOn(client, offer),
    prepare(input) {
      const { prefix, suffix } = classifyPrompt(input)
      return chat.prepare(prefix + suffix, input.images)
    },
    classify,
    classifyBatch: (inputs) => Promise.all(inputs.map(classify)),
    generate: (request) => chat.generate(request),
  }
}

function notesOn({ isLmStudio }: Client, { obeys, ollama, vocabulary }: Offer): Record<string, string> {
  const keepsCache = ollama !== undefined || isLmStudio
  const cache = `the server ${keepsCache ? 'cannot be asked' : 'may ignore the request'} to avoid its prompt cache, so its timings may be too short`
  return {
    ...(keepsCache && { classify: cache }),
    ...(!obeys && { generate: cache }),
    ...(!vocabulary && { tokenize: NO_TOKENIZER, detokenize: NO_TOKENIZER, answer: NO_TOKENIZER }),
  }
}

type Weigh = (asked: Asked, images: Image[] | undefined, reuse: boolean) => Promise<Usage & Weighed>

/** An option's weight is the probability of the tokens that begin its reply, with or without a space in front. */
function optionWeigher(client: Client, chat: Chat, { vocabulary, ollama }: Offer): Weigh {
  const known = new Map<string, string[]>()
  async function startsOf(reply: string): Promise<string[]> {
    if (!vocabulary || reply.length === 1) return [reply]
    if (!known.has(reply)) {
      const firsts = [reply, ` ${reply}`].map(async (text) =>
        (await vocabulary.detokenize((await vocabulary.tokenize(text)).slice(0, 1))).trim(),
      )
      known.set(
        reply,
        (await Promise.all(firsts)).filter((start) => start !== '' && reply.startsWith(start)),
      )
    }
    return known.get(reply)!
  }

  return async ({ prefix, suffix, replies, options }, images, reuse) => {
    const starts = await Promise.all(replies.map(startsOf))
    const { top, ...usage } = await chat.firstToken({ message: prefix + suffix, images, reuse })
    const ranked = top.filter((token) => !isBelow(token, RULED_OUT_LOGPROB))
    // JSON has no NaN: a server writes `null`, which arithmetic would take for 0.
    const listed = ranked.map(({ token, logprob }) => ({
      text: String(token).replace(/^[ ▁Ġ]/, ''),
      probability: typeof logprob === 'number' ? Math.exp(logprob) : NaN,
    }))
    const found = starts.map((texts) => listed.filter(({ text }) => texts.includes(text)))

    const missing = options.flatMap(({ key }, at) => (found[at]!.length > 0 ? [] : [`${key} ("${replies[at]}")`]))
    if (missing.length > 0) {
      const least = formatNumber(listed.reduce((low, { probability }) => Math.min(low, probability), 1))
      const advice =
        ollama && chat.topLogprobs >= OLLAMA_TOP_LOGPROBS
          ? `Ollama gives at most ${OLLAMA_TOP_LOGPROBS}: use fewer or likelier options, or serve the same GGUF with llama-server.`
          : "Raise topLogprobs, and the server's own limit on it."
      throw client.error(
        `left ${listNames(missing)} out of its top ${formatCount(ranked.length)} tokens, so that probability is unknown (below ${least}). ` +
          `Its likeliest token was "${client.quote(String(top[0]!.token), 40)}". ${advice}`,
      )
    }
    refuseFiltered(client, [top.map(({ logprob }) => logprob)])
    return { ...usage, weights: found.map((tokens) => sum(tokens.map(({ probability }) => probability))) }
  }
}

const isBelow = ({ logprob }: TopToken, floor: number): boolean => typeof logprob === 'number' && logprob <= floor
