import type { AnswerReply, AnswerRequest, Question } from '../../backends/answers.ts'
import type { Backend } from '../../backends/backend.ts'
import type { WithAbilities } from '../../backends/open.ts'
import { deepCopy } from '../../base/copy.ts'
import { DoesNotFitError, GateInputError, isDoesNotFit, isRecord, messageOf } from '../../base/errors.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import { hasLooseImage, LOOSE_IMAGE } from '../../formats/cases/case.ts'
import { once } from '../engine/gate.ts'
import { type Session, underTest } from '../engine/session.ts'
import type { LimitsByType } from './limits.ts'
import { sizeDocument } from './long-document.ts'
import type { CheckedScenario, Document } from './scenario.ts'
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

/** One scenario on the backend. Its checks share the measurements here, and each is made when first needed. */
export class ScenarioRun {
  readonly scenario: CheckedScenario
  readonly limits: LimitsByType
  /** The gate's, which all of its scenarios add to. */
  readonly variety: Variety
  /** What `bothWays` gave, once it has. */
  measured: BothWays | undefined

  readonly #session: Session
  readonly #backend: Backend

  constructor(scenario: CheckedScenario, limits: LimitsByType, session: Session, backend: Backend, variety: Variety) {
    this.variety = variety
    this.scenario = scenario
    this.limits = limits
    this.#session = session
    this.#backend = backend
  }

  open(): Promise<WithAbilities<'answer'>> {
    return this.#session.open(underTest('backend', this.#backend), 'answer')
  }

  /** The scenario's document. Throws `DoesNotFitError` when the backend is known not to take it. */
  readonly document: () => Promise<Document & { leastTokens?: number }> = once(async () => {
    const { state, images, length } = this.scenario
    const abilities = await this.#openFor(this.scenario)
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
    const abilities = await this.#openFor(document)
    await this.#session.pause()
    this.#session.progress(
      `${printable(this.scenario.name)}: ${plural(Object.keys(questions).length, `${mode} question`)}`,
    )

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
    this.variety.addReply(document, questions, reply)
    return { answers: structuredClone(answers), documentTokens, evaluatedTokens, branchBatches, mode, questions, ms }
  }

  async #openFor({ state, images }: Document): Promise<WithAbilities<'answer'>> {
    const abilities = await this.open()
    if (abilities.vision && hasLooseImage(state))
      throw new GateInputError(`the scenario "${printable(this.scenario.name)}" ${LOOSE_IMAGE}`)
    if (images && abilities.vision !== true) {
      throw new DoesNotFitError(`it has an image, and ${printable(this.#backend.name)} does not report vision: true`)
    }
    return abilities
  }
}

function refuseOverflow(tokens: number, contextSize: number | undefined): void {
  if (contextSize === undefined || !(tokens > contextSize)) return
  throw new DoesNotFitError(`it has ${formatCount(tokens)} tokens, and the context holds ${formatCount(contextSize)}`)
}
