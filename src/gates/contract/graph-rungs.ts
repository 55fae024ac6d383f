import { isRecord, messageOf } from '../../base/errors.ts'
import { describeValue, plural, printable } from '../../base/text.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import { type Outputs, readOutputs } from '../../kinds/tensor/named.ts'
import { showDims } from '../../kinds/tensor/operand.ts'
import { makeCases } from '../../tasks/tensors/made-up.ts'
import { ARE_PORTS, type Feeds, misfit } from '../../tasks/tensors/ports.ts'
import { portsOf } from '../../tasks/tensors/survey.ts'
import { notRun } from '../engine/result.ts'
import { dependsOnInput, repeats, sampleName, type Subject, wellFormed } from './common-rungs.ts'
import { readTensor, scaled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'

const madeUp = new WeakMap<RungContext, Promise<Feeds[]>>()

const makesUp = ({ samples, abilities }: RungContext): boolean =>
  samples.run.length === 0 && portsOf(abilities) !== undefined

const run: Subject<Feeds> = {
  ability: 'run',
  inputs(context) {
    if (!makesUp(context)) return context.samples.run
    if (!madeUp.has(context))
      madeUp.set(
        context,
        makeCases(context.abilities, { count: 2 }).then((cases) => cases.map(({ state }) => state as Feeds)),
      )
    return madeUp.get(context)!
  },
  async call(feeds, { abilities }) {
    const result: unknown = await abilities.run(feeds)
    const read = isRecord(result) && readOutputs(result)
    demand(
      read && !isFlaw(read) && !read.has(undefined),
      `the result is ${describeValue(result)}, not an object of tensors`,
    )
    const names = ([...(read as Outputs).keys()] as string[]).sort()
    demand(names.length > 0, 'the result has no tensor')
    const outputs = names.map((name) => {
      const [what, tensor] = [`the output ${printable(name)}`, read.get(name)!]
      if (isFlaw(tensor)) throw new Error(sayFlaw(what, tensor))
      // A detector may find nothing.
      const values = tensor.data.length === 0 && names.length > 1 ? [] : [...readTensor(what, tensor).values]
      return { values, shape: `${name} dims ${showDims(tensor.dims)}` }
    })
    const values = outputs.flatMap((output) => output.values)
    demand(values.length > 0, 'every output is empty')
    return scaled(values, outputs.map(({ shape }) => shape).join(', '))
  },
}

/** Inputs that were made up may not suit a sound model, so a failure on them only asks for real ones. */
function unlessMadeUp(rung: Rung): Rung {
  return {
    ...rung,
    check: (context) =>
      rung.check(context).catch((error: unknown) => {
        if (!makesUp(context)) throw error
        return notRun(`give it inputs in samples.run. On made-up ones: ${printable(messageOf(error), 200)}`)
      }),
  }
}
const runs = unlessMadeUp(wellFormed(run))

const portsFit: Rung = {
  name: 'inputPorts: they describe what run takes',
  needs: ['inputPorts', 'run'],
  preparatory: true,
  next: 'list each input of run once, as { name, type, shape }, with a name for a dimension that varies.',
  async check(context) {
    const { inputPorts } = context.abilities
    const wanted = ARE_PORTS(inputPorts)
    demand(!wanted, `inputPorts must be ${wanted}`)
    const twice = inputPorts.find(({ name }, at) => inputPorts.findIndex((port) => port.name === name) < at)
    demand(!twice, `the input ${printable(twice?.name ?? '')} is there twice`)
    for (const [at, feeds] of context.samples.run.entries()) {
      const cause = misfit(inputPorts, feeds)
      demand(!cause, `by its inputPorts it cannot be fed ${sampleName(at)}: the model ${cause}`)
    }
    return `${plural(inputPorts.length, 'input')}, held against ${plural(context.samples.run.length, 'sample')}`
  },
}

export const GRAPH_RUNGS: Rung[] = [runs, repeats(run, runs), unlessMadeUp(dependsOnInput(run, runs)), portsFit]
