import { deepCopy } from '../../base/copy.ts'
import { GateInputError } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { describeValue, printable } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { measurePair } from '../../kinds/compare.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Side } from '../../kinds/kind.ts'
import { type BySide, type CallTask, type Pair, type Sides, Skip } from '../../tasks/task.ts'
import type { Graded } from './accuracy.ts'
import { compareFed, type Fed } from './same-input.ts'

export const WARMUP_CALLS = 1

export interface CallTimes {
  prepare: number
  call: number
}

/** One side's output for a case, as the task read it. */
export interface Called {
  output: unknown
  times: CallTimes | undefined
  tokens: unknown
}

/** What a case's row keeps of its calls. */
type Facts = Fed & { times: Partial<BySide<CallTimes>>; notes?: string[] }

/** Makes a task's calls on both sides, so that their times can be compared. */
export class Caller {
  readonly #task: CallTask
  readonly #sides: Sides
  readonly #options: object
  readonly #measuring: object
  readonly #kept: Map<Case, Called> | undefined
  #warm = false

  /** `kept` holds the reference's outputs between candidates. */
  constructor(work: { task: CallTask; options: object; measuring: object }, sides: Sides, kept?: Map<Case, Called>) {
    this.#task = work.task
    this.#sides = sides
    this.#options = work.options
    this.#measuring = work.measuring
    this.#kept = kept
  }

  async pair(one: Case, position: number): Promise<Pair & { facts: Facts }> {
    const called: Partial<BySide<Called>> = { reference: this.#kept?.get(one) }
    const flaw = this.#task.otherOutputs?.(this.#sides)
    if (flaw) {
      await this.#callEach(one, ['reference'], called, false)
      return { id: one.id, reference: called.reference!.output, candidate: { flaw }, facts: { times: {} } }
    }
    // Whichever side goes second finds warm caches, so they take turns. A case that the reference refuses must not use up
    // the candidate's first call.
    const order: Side[] = position % 2 === 0 || !this.#warm ? ['reference', 'candidate'] : ['candidate', 'reference']
    const first = await this.#callEach(one, order, called).catch(async (error: unknown) => {
      if (!(error instanceof Skip) || error.by !== 'candidate') throw error
      throw (await this.#referenceRefusal(one, called)) ?? (await this.#withTokens(error, one, called.reference))
    })

    const { reference, candidate } = called as BySide<Called>
    this.#kept?.set(one, reference)
    const pair = { id: one.id, reference: reference.output, candidate: candidate.output }
    const facts = {
      times: given({ reference: reference.times, candidate: candidate.times }),
      ...compareFed({ reference: reference.tokens, candidate: candidate.tokens }, this.#sides.truncate),
    }
    if (!first || this.#errorOf({ ...pair, ...first }) <= this.#errorOf(pair)) return { ...pair, facts }
    const note = `on ${printable(one.id)} the warm-up's answers were further apart than the next, so they were judged`
    return { ...pair, ...first, facts: { ...facts, notes: [note] } }
  }

  /** Fills in the sides that `called` lacks. After a warm-up, it gives that one's outputs. */
  async #callEach(
    one: Case,
    order: Side[],
    called: Partial<BySide<Called>>,
    warmUp: boolean = !this.#warm,
  ): Promise<Partial<BySide<unknown>> | undefined> {
    const [task, sides, { id }] = [this.#task, this.#sides, one]
    const turns = order
      .filter((side) => !called[side])
      .map((side) => ({ side, input: task.input(one, this.#options), prepare: 0 }))

    for (const turn of turns) {
      const { side, input } = turn
      const need = task.alsoNeeds?.(input)
      if (need && !sides[side][need.ability]) {
        throw new GateInputError(
          `case ${printable(id)} ${need.because}, and the ${side} lacks what this needs: ${need.ability}`,
        )
      }
      turn.prepare = (await sides.call(side, id, () => timed(() => task.prepare?.(sides[side], input)))).ms
    }
    const first: Partial<BySide<unknown>> = {}
    for (const { side, input } of warmUp ? turns : [])
      first[side] = this.#read(await sides.call(side, id, () => task.call(sides[side], input)), one)
    this.#warm ||= warmUp
    for (const { side, input, prepare } of turns) {
      const { value, ms } = await sides.call(side, id, () => timed(() => task.call(sides[side], input)))
      called[side] = {
        output: this.#read(value, one),
        times: sides[side].replayed ? undefined : { prepare, call: ms },
        tokens: deepCopy(await sides.call(side, id, () => task.tokens?.(sides[side], input))),
      }
    }
    return warmUp ? first : undefined
  }

  async #referenceRefusal(one: Case, called: Partial<BySide<Called>>): Promise<Skip | undefined> {
    try {
      await this.#callEach(one, ['reference'], called, false)
    } catch (error) {
      if (error instanceof Skip) return error
      // An older release did not ask the reference after the candidate had refused, so its recording may have no answer.
      if (!this.#sides.reference.replayed) throw error
    }
    return undefined
  }

  /** A broken tokenizer can be why the candidate refuses a case, and a skip must not hide that. */
  async #withTokens(skip: Skip, one: Case, reference: Called | undefined): Promise<Skip> {
    const [task, sides] = [this.#task, this.#sides]
    if (reference?.tokens == null || sides.candidate.replayed) return skip
    const input = task.input(one, this.#options)
    const candidate = await sides.call('candidate', one.id, () => task.tokens?.(sides.candidate, input))
    const { cut, ...fed } = compareFed({ reference: reference.tokens, candidate }, false)
    return cut ? skip : Object.assign(skip, { fed })
  }

  #errorOf({ id, candidate, reference }: Pair): number {
    const measures = measurePair(this.#task.kind, id, candidate, reference, this.#measuring)
    // A tensor's error is that of its finite values, and no tolerance covers another.
    return largest(measures, (one) =>
      isFlaw(one) || ('atolNeeded' in one && one.atolNeeded === Infinity) ? Infinity : one.error,
    )
  }

  answers({ expected, rightKeys, multiLabel }: Case, { reference, candidate }: Pair): Graded | undefined {
    const task = this.#task
    if (expected === undefined || !task.choiceOf) return undefined
    const top = { expected, reference: task.choiceOf(reference), candidate: task.choiceOf(candidate, reference) }
    if (!rightKeys) return top

    const classes = multiLabel ? rightKeys : [expected]
    const [before, after] = [reference, candidate].map((one) => multiLabel && task.allChosen?.(one, this.#options))
    if (before && after) return { expected, classes, reference: before.join(' + '), candidate: after.join(' + ') }
    // A model that makes one choice is right with any of the keys, and cannot be where there is none.
    const right = { reference: rightKeys.includes(top.reference), candidate: rightKeys.includes(top.candidate) }
    return rightKeys.length > 0 ? { ...top, classes, right } : undefined
  }

  /** The candidate's output for each case, from one call. */
  async batch(cases: Case[]): Promise<unknown[]> {
    const inputs = cases.map((one) => this.#task.input(one, this.#options))
    let outputs: unknown
    try {
      outputs = await this.#sides.call('candidate', `the batch from ${cases[0]!.id}`, () =>
        this.#task.batch!.call(this.#sides.candidate, inputs),
      )
    } catch (error) {
      if (error instanceof Skip) return cases.map(() => ({ flaw: `runs alone, but in a batch ${error.message}` }))
      throw error
    }
    if (Array.isArray(outputs) && outputs.length === cases.length)
      return cases.map((one, at) => this.#read(outputs[at], one))
    return cases.map(() => ({ flaw: `is in a batch of ${cases.length}, which gave ${describeValue(outputs)}` }))
  }

  #read(raw: unknown, one: Case): unknown {
    const task = this.#task
    return task.read ? task.read(raw, one, this.#options) : structuredClone(task.kind.read(raw, this.#options))
  }
}

async function timed<T>(call: () => T): Promise<{ value: Awaited<T>; ms: number }> {
  const start = performance.now()
  const value = await call()
  return { value, ms: performance.now() - start }
}
