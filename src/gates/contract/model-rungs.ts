import type { ClassifyInput, TextRole } from '../../backends/backend.ts'
import { describeValue, distinctNames, plural } from '../../base/text.ts'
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
import { notRun } from '../engine/result.ts'
import { GRAPH_RUNGS } from './graph-rungs.ts'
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
    name: 'labels: classify takes them as its options',
    needs: ['labels', 'classify'],
    restsOn: [classifies],
    next: 'list the classes that classify knows, since a case without options takes them. A multi-label model needs independent: true.',
    async check(context) {
      const { labels } = context.abilities
      if (labels.length < 2) return notRun('one label is no choice')
      const options = distinctNames(labels).map((key) => ({ key, label: key }))
      await classify.call({ ...context.samples.classify[0]!, options }, context)
      return `${plural(labels.length, 'label')}, each with a probability`
    },
  },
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

async function embedRows(texts: string[], { abilities }: RungContext, ...role: [TextRole?]): Promise<Sampled[]> {
  const { values, dims } = readTensor('the result', await abilities.embed([...texts], ...role))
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
  {
    name: 'embed: a query and a document have vectors of one width',
    needs: ['embed'],
    restsOn: [embeds],
    next: "a gate with queries calls embed(texts, 'query') and embed(texts, 'document'). Add the model's prompt for each, or ignore that argument.",
    async check(context) {
      const texts = context.samples.embed.slice(0, 1)
      const [[query], [document]] = [
        await embedRows(texts, context, 'query'),
        await embedRows(texts, context, 'document'),
      ]
      demand(query!.exact === document!.exact, `a query has ${query!.exact}, and a document ${document!.exact}`)
      return `both have ${query!.exact}`
    },
  },
  refusesTooLong(embeds, (tokens, { abilities }) => abilities.embed([words(tokens)])),
]

export const MODEL_RUNGS: Rung[] = [...classifyRungs, ...GRAPH_RUNGS, ...embedRungs]
