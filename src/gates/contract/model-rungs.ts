import type { ClassifyInput } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import type { Tensor } from '../../base/tensor.ts'
import { describeValue, plural, printable } from '../../base/text.ts'
import {
  BATCH_ADVICE,
  callAll,
  dependsOnImage,
  dependsOnInput,
  refusesTooLong,
  repeats,
  sampleName,
  type Subject,
  wellFormed,
  withLongestFiller,
} from './common-rungs.ts'
import { demandClose, readProbabilities, readTensor, type Sampled, scaled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { words } from './samples.ts'

function readChoice(what: string, result: unknown, { options }: ClassifyInput, { independent }: RungContext): Sampled {
  const keys = options.map(({ key }) => key)
  return readProbabilities(what, result, keys, independent)
}

const classify: Subject<ClassifyInput> = {
  ability: 'classify',
  hint: 'Logits need a softmax. A model with labels of its own needs them in samples.classify, and a multi-label one needs independent: true.',
  inputs: ({ samples }) => samples.classify,
  call: async (input, context) =>
    readChoice('the result', await context.abilities.classify({ ...input }), input, context),
}
const classifies = wellFormed(classify)

const classifyRungs: Rung[] = [
  classifies,
  repeats(classify, classifies),
  dependsOnInput(classify, classifies),
  refusesTooLong(classifies, (tokens, { abilities, samples }) =>
    abilities.classify({ ...samples.classify[0]!, state: words(tokens) }),
  ),
  dependsOnImage(classify, classifies, ({ samples }) => samples.classify[0]!, {
    same: 'the same result',
    different: 'different results',
    next: 'pass images to the model',
  }),
  {
    name: 'prepare: it does not change the result',
    needs: ['prepare', 'classify'],
    restsOn: [classifies],
    next: 'keep what prepare made for that input only, and let classify work without it.',
    async check(context) {
      const plain = await callAll(classify, context)
      const inputs = context.samples.classify.map((input) => ({ ...input }))
      for (const input of inputs) await context.abilities.prepare(input)
      const pairs: [string, Sampled, Sampled][] = []
      for (const [at, input] of inputs.entries()) {
        pairs.push([
          sampleName(at),
          plain[at]!,
          readChoice('the result', await context.abilities.classify(input), input, context),
        ])
      }
      return demandClose(pairs, ['alone', 'after prepare'], ['maxRepeatError', context.maxRepeatError])
    },
  },
  {
    name: 'classifyBatch: a batch equals its rows',
    needs: ['classifyBatch', 'classify'],
    restsOn: [classifies],
    next: BATCH_ADVICE,
    async check(context) {
      const inputs = context.samples.classify
      const alone = await callAll(classify, context)
      const batch: unknown = await withLongestFiller(context, async (count) =>
        context.abilities.classifyBatch([...inputs, { ...inputs[0]!, state: words(count) }].map((one) => ({ ...one }))),
      )
      demand(
        Array.isArray(batch) && batch.length === inputs.length + 1,
        `${inputs.length + 1} inputs give ${describeValue(batch)}`,
      )
      return demandClose(
        inputs.map((input, at) => [sampleName(at), alone[at]!, readChoice(`row ${at}`, batch[at], input, context)]),
        ['alone', 'in a batch with a long input'],
        ['maxError', context.maxError],
      )
    },
  },
]

const run: Subject<Record<string, Tensor>> = {
  ability: 'run',
  inputs: ({ samples }) => samples.run,
  async call(feeds, { abilities }) {
    const result: unknown = await abilities.run(feeds)
    demand(isRecord(result), `the result is ${describeValue(result)}, not an object of tensors`)
    const names = Object.keys(result).sort()
    demand(names.length > 0, 'the result has no tensor')
    const outputs = names.map((name) => readTensor(`the output ${printable(name)}`, result[name]))
    const shapes = outputs.map(({ exact }, at) => `${names[at]} ${exact}`)
    return scaled(
      outputs.flatMap(({ values }) => [...values]),
      shapes.join(', '),
    )
  },
}
const runs = wellFormed(run)

async function embedRows(texts: string[], { abilities }: RungContext): Promise<Sampled[]> {
  const { values, dims } = readTensor('the result', await abilities.embed([...texts]))
  demand(
    dims.length === 2 && dims[0] === texts.length,
    `${plural(texts.length, 'text')} gave dims [${dims.join(', ')}], not [${texts.length}, width]`,
  )
  return texts.map((_, row) => scaled(values.subarray(row * dims[1]!, (row + 1) * dims[1]!), `a width of ${dims[1]}`))
}

const embed: Subject<string> = {
  ability: 'embed',
  hint: 'A vector for each token needs pooling.',
  inputs: ({ samples }) => samples.embed,
  call: async (text, context) => (await embedRows([text], context))[0]!,
}
const embeds = wellFormed(embed)

const embedRungs: Rung[] = [
  embeds,
  repeats(embed, embeds),
  dependsOnInput(embed, embeds),
  {
    name: 'embed: a batch equals its rows',
    needs: ['embed'],
    restsOn: [embeds],
    next: BATCH_ADVICE,
    async check(context) {
      const alone = await callAll(embed, context)
      const batch = await withLongestFiller(context, (count) =>
        embedRows([...context.samples.embed, words(count)], context),
      )
      return demandClose(
        alone.map((output, at) => [sampleName(at), output, batch[at]!]),
        ['alone', 'in a batch with a long text'],
        ['maxError', context.maxError],
      )
    },
  },
  refusesTooLong(embeds, (tokens, { abilities }) => abilities.embed([words(tokens)])),
]

export const MODEL_RUNGS: Rung[] = [...classifyRungs, runs, repeats(run, runs), ...embedRungs]
