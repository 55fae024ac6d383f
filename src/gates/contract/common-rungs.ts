import { ABILITIES, type AbilityName, LATER_NAMES } from '../../backends/abilities.ts'
import { isDoesNotFit, messageOf } from '../../base/errors.ts'
import { formatCount, plural, printableLines } from '../../base/text.ts'
import { notRun } from '../engine/result.ts'
import { demandClose, difference, type Sampled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { twoImages, words } from './samples.ts'

/** How to call one ability. The rungs that every ability shares are built from this. */
export interface Subject<Input> {
  ability: AbilityName
  inputs(context: RungContext): Input[] | Promise<Input[]>
  /** Calls the ability, and throws unless the result is well formed. */
  call(input: Input, context: RungContext): Promise<Sampled>
  /** Said after the signature when a result is not well formed. */
  hint?: string
  /** Its results are lists of what was found, so one of another size is another result. */
  anySize?: true
}

export const sampleName = (at: number): string => `sample ${at + 1}`

export async function callAll<Input>(subject: Subject<Input>, context: RungContext): Promise<Sampled[]> {
  const outputs: Sampled[] = []
  for (const [at, input] of (await subject.inputs(context)).entries()) {
    try {
      outputs.push(await subject.call(input, context))
    } catch (cause) {
      throw new Error(`${sampleName(at)}: ${messageOf(cause)}`, { cause })
    }
  }
  return outputs
}

export function wellFormed<Input>(subject: Subject<Input>): Rung {
  const { ability } = subject
  const own = `If this ${ability} is not meant for the gates, name the abilities that are in the option abilities.`
  const { hint = LATER_NAMES.includes(ability) ? own : '' } = subject
  return {
    name: `${ability}: results are finite and well formed`,
    needs: [ability],
    next: `fix ${ABILITIES[ability].signature}. ${hint}`,
    async check(context) {
      const { length } = await callAll(subject, context)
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
    async check(context) {
      // Every other sample runs between a call and its repeat, so that state left by one shows in another.
      const first = await callAll(subject, context)
      const again = await callAll(subject, context)
      return demandClose(
        first.map((output, at) => [sampleName(at), output, again[at]!]),
        ['at first', 'on the repeat'],
        ['maxRepeatError', context.maxRepeatError],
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
    async check(context) {
      const outputs = await callAll(subject, context)
      // A result of another size differs for that reason alone, which proves nothing.
      const pairs = outputs.flatMap((a, at) =>
        outputs
          .slice(0, at)
          .flatMap((b) => (subject.anySize || a.values.length === b.values.length ? [difference(a, b).error] : [])),
      )
      if (pairs.length === 0) return notRun('no two samples have results of one size')
      demand(Math.max(...pairs) > 0, 'different samples give the very same result')
      return `${plural(outputs.length, 'sample')}, with results that differ`
    },
  }
}

export function dependsOnImage<Input>(
  subject: Subject<Input>,
  base: Rung,
  sample: (context: RungContext) => Input,
  words: Record<'same' | 'different' | 'next', string>,
): Rung {
  return {
    name: `${subject.ability}: the result depends on the image`,
    needs: [subject.ability, 'vision'],
    restsOn: [base],
    next: `${words.next}, or leave out vision: true.`,
    async check(context) {
      const [red, blue] = twoImages().map((image) => ({ ...sample(context), images: [image] }))
      const { error } = difference(await subject.call(red!, context), await subject.call(blue!, context))
      demand(error > context.maxRepeatError, `a red image and a blue one give ${words.same}`)
      return `a red image and a blue one give ${words.different}`
    },
  }
}

/** `send` passes the ability an input of at least that many tokens. */
export function refusesTooLong(base: Rung, send: (tokens: number, context: RungContext) => unknown): Rung {
  const ability = base.needs[0]!
  return {
    name: `${ability}: an input that is too long is refused`,
    needs: [ability, 'contextSize'],
    restsOn: [base],
    next: 'count the tokens with truncation off, and throw DoesNotFitError above contextSize. A cut input passes for a whole one.',
    async check(context) {
      const { contextSize } = context.abilities
      const what = `an input of over ${formatCount(contextSize)} tokens, the contextSize,`
      try {
        await send(contextSize + 1, context)
      } catch (error) {
        demand(isDoesNotFit(error), `${what} throws another error: ${printableLines(messageOf(error), 12)}`)
        return `${what} throws DoesNotFitError`
      }
      if (await ownsUpToCutting(context, words(contextSize + 1))) return `${what} is cut, and inputTokens says so`
      throw new Error(`${what} was accepted`)
    },
  }
}

async function ownsUpToCutting({ abilities }: RungContext, text: string): Promise<boolean> {
  try {
    return (await abilities.inputTokens?.(text))?.cut === true
  } catch {
    // That it refuses the text does not excuse an ability that took it.
    return false
  }
}

/** Runs `call` with the longest filler that the backend takes, from up to 400 words down, to force padding. */
export async function withLongestFiller<T>(
  { abilities }: RungContext,
  call: (words: number) => Promise<T>,
): Promise<T> {
  for (let count = Math.min(400, Math.ceil((abilities.contextSize ?? 128) / 2)); ; count >>= 1) {
    try {
      return await call(count)
    } catch (error) {
      if (!isDoesNotFit(error) || count <= 1) throw error
    }
  }
}

export const BATCH_ADVICE =
  'mask the padding, in pooling too, and keep the order. Dynamic int8 quantization scales by the whole batch: run such a model a row at a time.'
