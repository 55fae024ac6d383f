import { GateInputError, isDoesNotFit, isGateInputError, messageOf } from '../base/errors.ts'
import { isTensor, type Tensor } from '../base/tensor.ts'
import { printable, printableLines } from '../base/text.ts'
import { isFlaw, sayFlaw } from '../kinds/flaw.ts'
import { kind } from '../kinds/tensor/index.ts'
import type { Outputs } from '../kinds/tensor/named.ts'
import { toTypedTensor } from '../kinds/tensor/operand.ts'
import type { CallTask } from './task.ts'
import { MADE_UP_RULES, type MadeUpOptions, makeCases, type TensorCase } from './tensors/made-up.ts'
import { type Feeds, misfit, showFeeds } from './tensors/ports.ts'
import { portsOf, surveyOf } from './tensors/survey.ts'

/** In place of outputs, from a model whose ports do not take the feeds. */
class Unfed {
  readonly flaw: string

  constructor(cause: string) {
    this.flaw = `cannot be fed: the model ${cause}`
  }
}

/** A graph's output tensors, for named input tensors. */
export const run: CallTask<TensorCase, { feeds: Feeds; madeUp: boolean }, Outputs, MadeUpOptions> = {
  kind,
  needs: ['run'],
  holds: 'tensors',
  options: MADE_UP_RULES,
  reading: () => ({ mayBeEmpty: true }),
  makeCases,
  survey: surveyOf(feedsOf),
  input: (one) => ({ feeds: copyOf(feedsOf(one)), madeUp: one.madeUp !== undefined }),

  async call(model, { feeds, madeUp }) {
    const ports = portsOf(model)
    const cause = ports && misfit(ports, feeds)
    if (cause) return new Unfed(cause)
    try {
      return await model.run!(feeds)
    } catch (cause) {
      if (!madeUp || isDoesNotFit(cause)) throw cause
      const advice = `These inputs were made up: ${showFeeds(feeds)}. If they do not suit the model, give dimensions, ranges or cases.`
      throw new (isGateInputError(cause) ? GateInputError : Error)(
        `${printableLines(messageOf(cause), 20)}\n${advice}`,
        { cause },
      )
    }
  },

  read: (raw) => (raw instanceof Unfed ? { flaw: raw.flaw } : structuredClone(kind.read(raw, {}))),
}

function feedsOf({ id, state }: TensorCase): Feeds {
  const read = (name: string, value: unknown): Tensor => {
    // A runtime may take types that nothing compares, such as strings.
    const tensor = isTensor(value) ? value : toTypedTensor(value)
    if (isFlaw(tensor)) throw new GateInputError(sayFlaw(`case ${printable(id)}: the input ${printable(name)}`, tensor))
    return tensor
  }
  return Object.fromEntries(Object.entries(state as object).map(([name, value]) => [name, read(name, value)]))
}

function copyOf(feeds: Feeds): Feeds {
  const copy = ({ data, dims, type }: Tensor): Tensor => structuredClone({ data, dims, ...(type && { type }) })
  return Object.fromEntries(Object.entries(feeds).map(([name, tensor]) => [name, copy(tensor)]))
}
