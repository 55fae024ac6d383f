import { abilitiesWhere, has } from '../../backends/abilities.ts'
import type { ChatPrompt } from '../../backends/backend.ts'
import { isGateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import type { ChatMessage, ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import { notRun } from '../engine/result.ts'
import { dependsOnInput, refusesTooLong, repeats, sampleName, type Subject, wellFormed } from './common-rungs.ts'
import { exactly, readTokens } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { CODE_WORDS, withCodeWord, words } from './samples.ts'
import { sampleTokens, scores } from './token-rungs.ts'

/** As a gate sends it. */
const greedy = (request: ChatRequest): ChatRequest => ({ ...structuredClone(request), temperature: 0 })

async function replyTo(request: ChatRequest, { abilities }: RungContext): Promise<ChatReply> {
  const reply: unknown = await abilities.chat(greedy(request), { cache: 'cold' })
  demand(isRecord(reply) && isRecord(reply.message), `the result is ${describeValue(reply)}, with no message`)
  const { content, tool_calls: calls } = reply.message
  demand(typeof content === 'string' || content === null, `content is ${describeValue(content)}, not a string or null`)
  const isCall = (call: unknown): boolean => isRecord(call) && isRecord(call.function) && !is.text(call.function.name)
  demand(
    calls == null || (Array.isArray(calls) && calls.every(isCall)),
    'tool_calls must be an array of { function: { name, arguments } }',
  )
  const { finish_reason: finish, tokens, usage } = reply as unknown as ChatReply
  demand(finish == null || typeof finish === 'string', `finish_reason is ${describeValue(finish)}, not a string`)
  if (tokens !== undefined) readTokens('tokens', tokens)
  for (const name of ['prompt_tokens', 'completion_tokens'] as const)
    demand(!is.count(usage?.[name] ?? 0), `usage.${name} is ${describeValue(usage?.[name])}, not a count`)
  return structuredClone(reply) as unknown as ChatReply
}

async function promptOf(request: ChatRequest, { abilities }: RungContext): Promise<ChatPrompt> {
  const prompt: unknown = await abilities.chatPrompt(greedy(request))
  demand(isRecord(prompt), `the result is ${describeValue(prompt)}, not { text, tokens }`)
  demand(typeof prompt.text === 'string', `text is ${describeValue(prompt.text)}, not a string`)
  const tokens = readTokens('tokens', prompt.tokens)
  demand(tokens.length > 0, 'tokens is empty')
  return { text: prompt.text, tokens }
}

/** All that the model wrote, without the ids that a server makes up for its calls. */
function written({ message: { content, reasoning_content: reasoning, tool_calls: calls } }: ChatReply): string {
  return [reasoning ?? '', content ?? '', ...(calls ?? []).map((call) => JSON.stringify(call.function))].join('')
}

const chat: Subject<ChatRequest> = {
  ability: 'chat',
  inputs: ({ samples }) => samples.chat,
  call: async (request, context) => exactly(written(await replyTo(request, context))),
}

const chatPrompt: Subject<ChatRequest> = {
  ability: 'chatPrompt',
  inputs: ({ samples }) => samples.chat,
  call: async (request, context) => exactly(JSON.stringify(await promptOf(request, context))),
}

/** Many a backend has a helper of its own by such a name, which takes and gives a text. `member` marks a real result. */
function wellFormedUnlessOwn(subject: Subject<ChatRequest>, member: string): Rung {
  const [rung, name] = [wellFormed(subject), subject.ability as 'chat' | 'chatPrompt']
  async function isOwn({ abilities, samples, promised }: RungContext): Promise<boolean> {
    const others = abilitiesWhere(({ givesOutputs }) => givesOutputs).filter((one) => one !== 'chat')
    if (promised.includes(name) || !others.some((one) => has(abilities, one))) return false
    try {
      const result: unknown = await abilities[name](greedy(samples.chat[0]!))
      return !isRecord(result) || !(member in result)
    } catch (error) {
      return isRecord(error) && error.name === 'TypeError'
    }
  }
  const own = `its ${name} gives no ${member} for a request, and is taken as its own. If it is meant for the gates, name it in abilities`
  return {
    ...rung,
    check: (context) =>
      rung.check(context).catch(async (error: unknown) => {
        if (await isOwn(context)) return notRun(own)
        throw error
      }),
  }
}

const replies = wellFormedUnlessOwn(chat, 'message')
const renders: Rung = { ...wellFormedUnlessOwn(chatPrompt, 'tokens'), preparatory: true }

/** Room for a model that reasons first, or opens every reply alike. */
const LONG_REPLY = 128

function dependsOn(what: string, role: 'system' | 'assistant'): [Rung, Rung] {
  const next = 'give the chat template every message, in order.'
  const requests = CODE_WORDS.map((word) => withCodeWord(word, role))
  const unlessRefused =
    (check: Rung['check']): Rung['check'] =>
    (context) =>
      check(context).catch((error: unknown) => {
        // Gemma's template has no system role, and says so.
        if (role !== 'system' || !isGateInputError(error)) throw error
        return notRun(`it refuses a system prompt: ${printable(messageOf(error), 200)}`)
      })
  return [
    {
      name: `chat: the reply depends on ${what}`,
      needs: ['chat'],
      restsOn: [replies],
      next,
      check: unlessRefused(async (context) => {
        const texts: string[] = []
        for (const length of [requests[0]!.max_tokens!, LONG_REPLY]) {
          for (const one of requests) texts.push(written(await replyTo({ ...one, max_tokens: length }, context)))
          if (texts.at(-1) !== texts.at(-2)) return `another code word in ${what} gives another reply`
        }
        throw new Error(`the reply is ${describeValue(texts.at(-1))}, whichever code word is in ${what}`)
      }),
    },
    {
      name: `chatPrompt: it holds ${what}`,
      needs: ['chatPrompt'],
      restsOn: [renders],
      preparatory: true,
      next,
      check: unlessRefused(async (context) => {
        const [one, other] = [await promptOf(requests[0]!, context), await promptOf(requests[1]!, context)]
        const lost = requests[0]!.messages.find(({ content }) => !one.text.includes((content as string).trim()))
        demand(!lost, `text lacks the ${lost?.role}'s message, ${describeValue(lost?.content)}`)
        demand(String(one.tokens) !== String(other.tokens), `tokens are the same, whichever code word is in ${what}`)
        return 'every message is there'
      }),
    },
  ]
}

/** A rung on each sample's reply. `check` gives `false` for one that cannot show anything, and `otherwise` says why. */
function onReplies(
  rung: Pick<Rung, 'name' | 'needs' | 'next' | 'restsOn'> & { otherwise: string },
  check: (reply: ChatReply, request: ChatRequest, context: RungContext) => Promise<boolean>,
): Rung {
  return {
    restsOn: [replies],
    ...rung,
    async check(context) {
      let checked = 0
      for (const [at, request] of context.samples.chat.entries()) {
        try {
          if (await check(await replyTo(request, context), request, context)) checked++
        } catch (cause) {
          throw new Error(`${sampleName(at)}: ${messageOf(cause)}`, { cause })
        }
      }
      return checked > 0 ? `${plural(checked, 'reply')} checked` : notRun(rung.otherwise)
    },
  }
}

const SHORT_REPLY = 2

const keepsMaxTokens = onReplies(
  {
    name: 'chat: it keeps to max_tokens',
    needs: ['chat'],
    next: "stop after max_tokens tokens, and give finish_reason 'length' then.",
    otherwise: 'no sample gets a reply that is long enough to cut. Give others in samples.chat',
  },
  async (whole, request, context) => {
    const cut = await replyTo({ ...request, max_tokens: SHORT_REPLY }, context)
    // With no count, words stand in: a token does not span two.
    const spoken = `${cut.message.reasoning_content ?? ''} ${cut.message.content ?? ''}`.match(/\p{L}\S*/gu) ?? []
    const made = Math.max(cut.tokens?.length ?? 0, cut.usage?.completion_tokens ?? 0, spoken.length)
    demand(made <= SHORT_REPLY, `max_tokens is ${SHORT_REPLY}, and ${made} or more tokens came`)
    if (written(cut) === written(whole)) return false
    const finish = cut.finish_reason ?? 'length'
    demand(finish === 'length', `max_tokens cut the reply, and finish_reason is ${describeValue(finish)}`)
    return true
  },
)

const tokensSpell = onReplies(
  {
    name: 'chat: its tokens spell the content',
    needs: ['chat', 'detokenize'],
    next: 'give every token that the model wrote, and none of the prompt, or leave tokens out. Gates score them.',
    otherwise: 'no reply has tokens',
  },
  async ({ tokens, message }, request, { abilities }) => {
    if (!tokens) return false
    const content = (message.content ?? '').trim()
    const [whole, unended] = [await abilities.detokenize([...tokens]), await abilities.detokenize(tokens.slice(0, -1))]
    // Reasoning, calls and a stop word are among the tokens too.
    const hasMore = Boolean(message.reasoning_content || message.tool_calls?.length || request.stop)
    const spells = hasMore ? whole.includes(content) : [whole.trim(), unended.trim()].includes(content)
    demand(spells, `tokens spell ${describeValue(whole)}, and content is ${describeValue(content)}`)
    return true
  },
)

const endsAsStated = onReplies(
  {
    name: 'specialTokens: a reply ends at one of ends, and at no other token',
    needs: ['specialTokens', 'chat'],
    next: 'list in ends every token at which chat stops, and keep that token as the last of a reply.',
    otherwise: 'it states no ends, or no reply has tokens',
  },
  async ({ tokens, finish_reason: finish }, { stop, response_format: format }, { abilities }) => {
    const { ends } = abilities.specialTokens
    if (!tokens || !ends) return false
    const passed = tokens.slice(0, -1).find((token) => ends.includes(token))
    demand(passed === undefined, `the reply goes on after token ${passed}, which is one of ends`)
    const isEnded = finish !== 'stop' || stop !== undefined || format !== undefined || ends.includes(tokens.at(-1)!)
    demand(isEnded, `the reply stops after token ${tokens.at(-1)}, which is none of ends`)
    return true
  },
)

const agreesWithUsage = onReplies(
  {
    name: "chatPrompt: its tokens are as many as chat's usage counts",
    needs: ['chatPrompt', 'chat'],
    restsOn: [renders, replies],
    next: 'render and tokenise with the code that chat uses, with the generation prompt and any BOS.',
    otherwise: 'no reply has usage.prompt_tokens',
  },
  async ({ usage }, request, context) => {
    const fed = usage?.prompt_tokens
    if (fed == null) return false
    const { length } = (await promptOf(request, context)).tokens
    demand(length === fed, `chatPrompt gives ${plural(length, 'token')}, and chat counted ${formatCount(fed)}`)
    return true
  },
)

const statesTokens: Rung = {
  name: 'specialTokens: they are tokens of the vocabulary',
  needs: ['specialTokens', 'scoreTokens'],
  restsOn: [scores],
  preparatory: true,
  next: "give the ids that the model's files state, and leave out what they do not.",
  async check(context) {
    const { abilities } = context
    const { bos, eos, ends = [] } = abilities.specialTokens
    const ids = [bos ?? [], eos ?? [], ends].flat()
    const [tokens = []] = await sampleTokens(context)
    for await (const { length } of abilities.scoreTokens(tokens.slice(0, 1))) {
      const stray = ids.find((id) => id >= length)
      demand(stray === undefined, `there is no token ${stray}: a row has ${plural(length, 'logit')}`)
    }
    return `${plural(ids.length, 'id')} within the vocabulary`
  },
}

const tooLong = (tokens: number): ChatMessage[] => [{ role: 'user', content: words(tokens) }]

const [onSystem, holdsSystem] = dependsOn('the system prompt', 'system')
const [onTurns, holdsTurns] = dependsOn('earlier turns', 'assistant')

export const CHAT_RUNGS: Rung[] = [
  replies,
  repeats(chat, replies),
  dependsOnInput(chat, replies),
  onSystem,
  onTurns,
  keepsMaxTokens,
  tokensSpell,
  refusesTooLong(replies, (tokens, { abilities }) => abilities.chat({ messages: tooLong(tokens), max_tokens: 1 })),
  renders,
  { ...repeats(chatPrompt, renders), preparatory: true },
  holdsSystem,
  holdsTurns,
  agreesWithUsage,
  statesTokens,
  endsAsStated,
]
