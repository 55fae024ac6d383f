import type { AnswerReply, AnswerRequest, Question } from '../../backends/answers.ts'
import type { Abilities, Backend, ChatOptions } from '../../backends/backend.ts'
import type { WithAbilities } from '../../backends/open.ts'
import { deepCopy } from '../../base/copy.ts'
import { DoesNotFitError, GateInputError, isDoesNotFit, isRecord, messageOf } from '../../base/errors.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import { hasLooseImage, LOOSE_IMAGE } from '../../formats/cases/case.ts'
import type { ChatReply, ChatRequest } from '../../kinds/reply/chat.ts'
import { once } from '../engine/gate.ts'
import { type Session, underTest } from '../engine/session.ts'
import type { CacheGateLimits, LimitsByType } from './limits.ts'
import { sizeDocument } from './long-document.ts'
import { type CheckedScenario, type Document, hasOptions } from './scenario.ts'
import type { Variety } from './variety.ts'

export type Questions = Record<string, Question>

/** What was asked, and what came back. Only `answers` is known to be an object. */
export interface Exchange extends AnswerReply {
  mode: AnswerRequest['mode']
  questions: Questions
  /** `null` when the reply came from a recording. */
  ms: number | null
}

export interface BothWays {
  shared: Exchange
  sequential: Exchange
}

/** One reply from a warm cache, beside the cold one. A figure that could not be worked out is `null`. */
export interface ReplyFigures {
  name: string
  warm: string
  cold: string
  /** Of the warm request, as the backend counted them. */
  prompt_tokens: number | null
  cached_tokens: number | null
  /** It has the first where the cold model scored it, and the second where the texts were compared. */
  regret: number | null
  split_rate: number | null
  /** Why it could not be compared. */
  flaw: string | null
}

/** What all of a gate's scenarios have in common. */
export interface CacheGate {
  backend: Backend
  session: Session
  limits: CacheGateLimits
  maxTokens: number
  variety: Variety
  notes: Set<string>
}

/** One scenario on the backend. Its checks share the measurements here, and each is made when first needed. */
export class ScenarioRun {
  readonly scenario: CheckedScenario
  readonly limits: LimitsByType
  readonly gate: CacheGate
  /** What `bothWays` gave, once it has. */
  measured: BothWays | undefined
  /** By the kind of check that asked for them. */
  readonly replies: Map<string, ReplyFigures[]> = new Map()

  constructor(scenario: CheckedScenario, gate: CacheGate) {
    this.scenario = scenario
    this.limits = gate.limits.answers
    this.gate = gate
  }

  open<Name extends keyof Abilities = never>(...needs: Name[]): Promise<WithAbilities<Name>> {
    return this.gate.session.open(underTest('backend', this.gate.backend), ...needs)
  }

  /** The scenario's document. Throws `DoesNotFitError` when the backend is known not to take it. */
  readonly document: () => Promise<Document & { leastTokens?: number }> = once(async () => {
    const { state, images, length } = this.scenario
    const abilities = await this.#openFor(this.scenario, ...(hasOptions(this.scenario) ? (['answer'] as const) : []))
    const pictures = images && { images }
    if (!length) return { state, ...pictures }

    refuseOverflow(length.tokens, abilities.contextSize)
    const [name, question] = Object.entries(this.scenario.questions)[0]!
    const count = async (text: string): Promise<number> => {
      if (abilities.tokenize) return (await abilities.tokenize(text)).length
      return (await this.ask('shared', { [name]: question }, { state: text })).documentTokens
    }
    const { text, leastTokens } = await sizeDocument(length, count, abilities.tokenize !== undefined)
    return { state: text, ...pictures, leastTokens }
  })

  /** All the questions both ways. Shared goes first, so that it meets a cache that has not seen the document. */
  readonly bothWays: () => Promise<BothWays> = once(async () => {
    const document = await this.document()
    const { questions } = this.scenario
    const shared = await this.ask('shared', questions, document).catch((error: unknown) => {
      if (isDoesNotFit(error)) return error
      throw error
    })
    const sequential = await this.ask('sequential', questions, document)
    if (isDoesNotFit(shared)) throw new Error(`only the shared mode refuses the document: ${messageOf(shared)}`)
    refuseOverflow(sequential.documentTokens, (await this.open()).contextSize)
    return (this.measured = { shared, sequential })
  })

  async ask(mode: Exchange['mode'], questions: Questions, other?: Document): Promise<Exchange> {
    const document = other ?? (await this.document())
    const { state, images } = document
    const abilities = await this.#openFor(document, 'answer')
    await this.#announce(plural(Object.keys(questions).length, `${mode} question`))

    // Copies both ways: a backend that reuses its objects must not change what was asked, or an earlier reply.
    const request = { ...structuredClone({ state, questions }), ...(images && { images: deepCopy(images) }), mode }
    const start = performance.now()
    const reply = await abilities.answer(request)
    const ms = abilities.replayed ? null : performance.now() - start
    if (!isRecord(reply) || !isRecord(reply.answers)) {
      const got = isRecord(reply) ? `its answers are ${describeValue(reply.answers)}` : `it is ${describeValue(reply)}`
      throw new Error(`the ${mode} reply must be { answers, documentTokens, evaluatedTokens }, but ${got}`)
    }
    const { answers, documentTokens, evaluatedTokens, branchBatches } = reply
    this.gate.variety.addReply(document, questions, reply)
    return { answers: structuredClone(answers), documentTokens, evaluatedTokens, branchBatches, mode, questions, ms }
  }

  async chat(cache: NonNullable<ChatOptions['cache']>, request: ChatRequest): Promise<ChatReply> {
    const abilities = await this.open('chat')
    await this.#announce(`a ${cache} reply`)
    let reply: ChatReply
    try {
      reply = await abilities.chat({ ...structuredClone(request), temperature: 0 }, { cache })
    } catch (cause) {
      if (cache === 'cold' || !isDoesNotFit(cause)) throw cause
      await this.chat('cold', request)
      throw new Error(`only the warm cache refuses the request: ${messageOf(cause)}`, { cause })
    }
    if (!isRecord(reply) || !isRecord(reply.message)) {
      const got = isRecord(reply) ? `its message is ${describeValue(reply.message)}` : `it is ${describeValue(reply)}`
      throw new Error(`the ${cache} reply must be { message: { content } }, but ${got}`)
    }
    return structuredClone(reply)
  }

  async #announce(asked: string): Promise<void> {
    await this.gate.session.pause()
    this.gate.session.progress(`${printable(this.scenario.name)}: ${asked}`)
  }

  async #openFor<Name extends 'answer' = never>(
    { state, images }: Document,
    ...needs: Name[]
  ): Promise<WithAbilities<Name>> {
    const abilities = await this.open(...needs)
    if (abilities.vision && hasLooseImage(state))
      throw new GateInputError(`the scenario "${printable(this.scenario.name)}" ${LOOSE_IMAGE}`)
    if (images && abilities.vision !== true) {
      throw new DoesNotFitError(
        `it has an image, and ${printable(this.gate.backend.name)} does not report vision: true`,
      )
    }
    return abilities
  }
}

function refuseOverflow(tokens: number, contextSize: number | undefined): void {
  if (contextSize === undefined || !(tokens > contextSize)) return
  throw new DoesNotFitError(`it has ${formatCount(tokens)} tokens, and the context holds ${formatCount(contextSize)}`)
}
