import { GateInputError } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { describeValue, printable } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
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

/** Makes a task's calls on both sides, so that their times can be compared. */
export class Caller {
  readonly #task: CallTask
  readonly #sides: Sides
  readonly #options: object
  readonly #kept: Map<Case, Called> | undefined
  #warm = false

  /** `kept` holds the reference's outputs between candidates. */
  constructor(task: CallTask, sides: Sides, options: object, kept?: Map<Case, Called>) {
    this.#task = task
    this.#sides = sides
    this.#options = options
    this.#kept = kept
  }

  async pair(one: Case, position: number): Promise<Pair & { times: Partial<BySide<CallTimes>>; fed: Fed }> {
    const [task, sides, { id }] = [this.#task, this.#sides, one]
    const called: Partial<BySide<Called>> = { reference: this.#kept?.get(one) }
    // Whichever side goes second finds warm caches, so they take turns.
    const order: Side[] = position % 2 === 0 ? ['reference', 'candidate'] : ['candidate', 'reference']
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
    for (const { side, input } of this.#warm ? [] : turns)
      await sides.call(side, id, () => task.call(sides[side], input))
    this.#warm = true
    for (const { side, input, prepare } of turns) {
      const { value, ms } = await sides.call(side, id, () => timed(() => task.call(sides[side], input)))
      called[side] = {
        output: this.#read(value, one),
        times: sides[side].replayed ? undefined : { prepare, call: ms },
        tokens: await sides.call(side, id, () => task.tokens?.(sides[side], input)),
      }
    }

    const { reference, candidate } = called as BySide<Called>
    this.#kept?.set(one, reference)
    return {
      id,
      reference: reference.output,
      candidate: candidate.output,
      times: given({ reference: reference.times, candidate: candidate.times }),
      fed: compareFed({ reference: reference.tokens, candidate: candidate.tokens }, sides.truncate),
    }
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
