import { isDoesNotFit, messageOf } from '../../base/errors.ts'
import { formatCount, plural, printableLines } from '../../base/text.ts'
import { notRun } from '../engine/gate.ts'
import { demandClose, difference, type Output } from './outputs.ts'
import { type AbilityName, demand, type Rung, SIGNATURES, type Trial } from './rung.ts'

/** How to call one ability. The rungs that every ability shares are built from this. */
export interface Subject<Input> {
  ability: AbilityName
  inputs(trial: Trial): Input[] | Promise<Input[]>
  /** Calls the ability, and throws unless the result is well formed. */
  call(input: Input, trial: Trial): Promise<Output>
  /** Said after the signature when a result is not well formed. */
  hint?: string
}

export const sampleName = (at: number): string => `sample ${at + 1}`

export async function callAll<Input>(subject: Subject<Input>, trial: Trial): Promise<Output[]> {
  const outputs: Output[] = []
  for (const [at, input] of (await subject.inputs(trial)).entries()) {
    try {
      outputs.push(await subject.call(input, trial))
    } catch (cause) {
      throw new Error(`${sampleName(at)}: ${messageOf(cause)}`, { cause })
    }
  }
  return outputs
}

export function wellFormed<Input>(subject: Subject<Input>): Rung {
  const { ability, hint = '' } = subject
  return {
    name: `${ability}: results are finite and well formed`,
    needs: [ability],
    next: `mend ${SIGNATURES[ability]}. ${hint}`,
    async check(trial) {
      const { length } = await callAll(subject, trial)
      return length > 0 ? `${plural(length, 'result')} checked` : notRun(`give it inputs in samples.${ability}`)
    },
  }
}

export function repeats<Input>(subject: Subject<Input>, base: Rung): Rung {
  return {
    name: `${subject.ability}: a repeat gives the same result`,
    needs: [subject.ability],
    restsOn: [base],
    next: 'turn off sampling and dropout, and clear whatever one call leaves for the next, such as a KV cache.',
    async check(trial) {
      // Every other sample runs between a call and its repeat, so that state left by one shows in another.
      const first = await callAll(subject, trial)
      const again = await callAll(subject, trial)
      return demandClose(
        first.map((output, at) => [sampleName(at), output, again[at]!]),
        ['at first', 'on the repeat'],
        ['maxRepeatError', trial.maxRepeatError],
      )
    },
  }
}

export function dependsOnInput<Input>(subject: Subject<Input>, base: Rung): Rung {
  return {
    name: `${subject.ability}: the result depends on the input`,
    needs: [subject.ability],
    restsOn: [base],
    next: 'pass the input to the model: a constant agrees with itself in every gate. If these inputs are alike to your model, give your own in samples.',
    async check(trial) {
      const outputs = await callAll(subject, trial)
      // A result of another size differs for that reason alone, which proves nothing.
      const pairs = outputs.flatMap((a, at) =>
        outputs.slice(0, at).flatMap((b) => (a.values.length === b.values.length ? [difference(a, b).error] : [])),
      )
      if (pairs.length === 0) return notRun('no two samples have results of one size')
      demand(Math.max(...pairs) > 0, 'different samples give the very same result')
      return `${plural(outputs.length, 'sample')}, with results that differ`
    },
  }
}

/** `send` passes the ability an input of at least that many tokens. */
export function refusesTooLong(base: Rung, send: (tokens: number, trial: Trial) => unknown): Rung {
  const ability = base.needs[0]!
  return {
    name: `${ability}: an input that is too long is refused`,
    needs: [ability, 'contextSize'],
    restsOn: [base],
    next: 'count the tokens with truncation off, and throw DoesNotFitError above contextSize. A cut input passes for a whole one.',
    async check(trial) {
      const { contextSize } = trial.abilities
      const what = `an input of over ${formatCount(contextSize)} tokens, the contextSize,`
      try {
        await send(contextSize + 1, trial)
      } catch (error) {
        demand(isDoesNotFit(error), `${what} throws another error: ${printableLines(messageOf(error), 12)}`)
        return `${what} throws DoesNotFitError`
      }
      throw new Error(`${what} was accepted`)
    },
  }
}

/** Runs `call` with the longest filler that the backend takes, from up to 400 words down, to force padding. */
export async function withLongMate<T>({ abilities }: Trial, call: (words: number) => Promise<T>): Promise<T> {
  for (let count = Math.min(400, Math.ceil((abilities.contextSize ?? 128) / 2)); ; count >>= 1) {
    try {
      return await call(count)
    } catch (error) {
      if (!isDoesNotFit(error) || count <= 1) throw error
    }
  }
}

export const BATCH_ADVICE =
  'mask the padding, in pooling too, and keep the order. Dynamic int8 quantisation scales by the whole batch: run such a model a row at a time.'
