import type { RankInput } from '../../backends/backend.ts'
import { plural } from '../../base/text.ts'
import { rank as task } from '../../tasks/rank.ts'
import { BATCH_ADVICE, callAll, refusesTooLong, repeats, sampleName, type Subject, wellFormed } from './common-rungs.ts'
import { demandClose, difference, outputOf, type Sampled, scaled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { words } from './samples.ts'

const rank: Subject<RankInput> = {
  ability: 'rank',
  inputs: ({ samples }) => samples.rank,
  call: async (input, context) => scaled(await outputOf(task, input, context)),
}
const ranks = wellFormed(rank)

/** Holds each sample's scores to those that `again` finds another way. */
function keepsScores(
  rung: Pick<Rung, 'name' | 'next'>,
  sides: [string, string],
  again: (input: RankInput, context: RungContext) => Promise<number[]>,
): Rung {
  return {
    ...rung,
    needs: ['rank'],
    restsOn: [ranks],
    async check(context) {
      const pairs: [string, Sampled, Sampled][] = []
      for (const [at, input] of context.samples.rank.entries())
        pairs.push([sampleName(at), await rank.call(input, context), scaled(await again(input, context))])
      return demandClose(pairs, sides, ['maxError', context.maxError])
    },
  }
}

export const RANK_RUNGS: Rung[] = [
  ranks,
  repeats(rank, ranks),
  {
    name: 'rank: a score depends on the query and on the document',
    needs: ['rank'],
    restsOn: [ranks],
    next: 'pass the query and each document to the model. If these are alike to your model, give your own in samples.rank.',
    async check(context) {
      const inputs = context.samples.rank
      const outputs = await callAll(rank, context)
      demand(
        outputs.some(({ values }) => new Set(values).size > 1),
        'every document of a query has the same score',
      )
      const query = inputs.find((one) => one.query !== inputs[0]!.query)?.query ?? words(5)
      const { error } = difference(outputs[0]!, await rank.call({ ...inputs[0]!, query }, context))
      demand(error > 0, 'two queries give the very same scores')
      return `${plural(inputs.length, 'sample')}, with scores that differ`
    },
  },
  keepsScores(
    {
      name: "rank: the scores are in the documents' order",
      next: 'return a score for each document where it stands, and do not sort them.',
    },
    ['as given', 'with the documents reversed'],
    async ({ query, documents }, context) =>
      (await outputOf(task, { query, documents: documents.toReversed() }, context)).reverse(),
  ),
  keepsScores(
    {
      name: 'rank: a document scores the same alone',
      next: `return the model's own scores: a softmax over the documents hides a shift of them all. In a batch, ${BATCH_ADVICE}`,
    },
    ['among the others', 'alone'],
    async ({ query, documents }, context) => {
      const scores: number[] = []
      for (const document of documents)
        scores.push(...(await outputOf(task, { query, documents: [document] }, context)))
      return scores
    },
  ),
  refusesTooLong(ranks, (tokens, { abilities, samples }) =>
    abilities.rank({ query: samples.rank[0]!.query, documents: [words(tokens)] }),
  ),
]
