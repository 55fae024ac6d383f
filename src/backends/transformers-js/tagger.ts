// The pipeline gives no offsets. They come from this package's tokenizer, on the same tokenizer.json.
import { isDeepStrictEqual } from 'node:util'
import { DoesNotFitError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { Span } from '../../kinds/spans/read.ts'
import { labelsOf, textsOf } from '../heads/classifier.ts'
import { type TaggedWord, taggerHead } from '../heads/tagger.ts'
import { noting } from '../onnx/doubts.ts'
import { loadTokenizer } from '../tokenizer.ts'
import { classesOf } from './classifiers.ts'
import { fileOf } from './files.ts'
import { type Head, holdsNaN, TRIAL_TEXT } from './head.ts'
import { refusal } from './options.ts'
import type { PipelineResult, Pipeline } from './pipeline.ts'
import { counterOf } from './counter.ts'

interface TaggedToken {
  entity: string
  score: number
  index: number
  word: string
}

interface Group {
  entity_group: string
  score: number
  word: string
}

const JOINED_HERE =
  "the pipeline's tokens were joined into spans as onnx() joins them. For the app's own, give callOptions"

const tryText = (pipeline: Pipeline): Promise<PipelineResult> => pipeline.call({ args: [TRIAL_TEXT] })

export const tagger: Head = {
  trial: tryText,

  async abilities(open) {
    const { pipeline, options, callOptions, context } = open
    const counter = counterOf(open)
    const labels = labelsOf(classesOf(open, await tryText(pipeline))).labels!
    const tokenizer = await loadTokenizer(fileOf(options, 'tokenizer.json'), context.signal)
    if (callOptions.aggregation_strategy === 'simple') await refuseUngrouped(pipeline)
    const byToken = options.callOptions ? { ...callOptions, aggregation_strategy: 'none' } : { ignore_labels: [] }

    async function tag(text: string): Promise<Span[]> {
      const ids = (await counter.admit([[text]]))[0]!
      const own = tokenizer.encode([text])
      if (!isDeepStrictEqual(ids, own.ids.slice(0, ids.length)))
        throw new DoesNotFitError(
          'Transformers.js splits it otherwise than tokenizer.json says, so its spans have no place',
        )
      const called = await pipeline.call({ args: [text, byToken] })
      if (holdsNaN(called)) return [{ label: 'NaN', start: 0, end: Math.max(1, text.length), score: NaN }]
      const tokens = called.output as TaggedToken[]
      const bounds = tokenizer.bounds(text)

      if (!options.callOptions) {
        const byIndex = new Map(tokens.map((token) => [token.index, token]))
        // It leaves out a special token such as [UNK], and so does the app.
        const all = [...labels, 'O']
        const last = bounds.findLast((one, at) => one && at < ids.length)?.end ?? 0
        const words = own.words.flatMap(({ token, start, end }): TaggedWord | [] => {
          const { entity, score } = byIndex.get(token) ?? { entity: 'O', score: 1 }
          const outputs = all.map((_, at) => (at === all.indexOf(entity) ? score : 0))
          return token < ids.length ? { start, end: Math.min(end, last), outputs } : []
        })
        return taggerHead(async () => words, { labels: all, applied: 'softmax' }).tag!(text)
      }

      const placed = (label: string, { score, word }: Group | TaggedToken, members: TaggedToken[]): Span[] => {
        const places = members.flatMap(({ index }) => bounds[index] ?? [])
        return places.length > 0
          ? [{ label, start: places[0]!.start, end: places.at(-1)!.end, score, spelled: word }]
          : []
      }
      if (callOptions.aggregation_strategy !== 'simple') return tokens.flatMap((one) => placed(one.entity, one, [one]))
      const spans: Span[] = []
      for (const group of (await pipeline.call({ args: [text, callOptions] })).output as Group[])
        spans.push(...placed(group.entity_group, group, await takeMembers(pipeline, group, tokens, ids)))
      return spans
    }

    return noting(
      {
        ...counter.abilities,
        inputTokens: (input) => counter.tokens(textsOf(input, false)),
        tag,
        outputSettings: { labels },
      },
      { tag: [!options.callOptions && JOINED_HERE] },
    )
  },
}

async function refuseUngrouped(pipeline: Pipeline): Promise<void> {
  const { output } = await pipeline.call({ args: [TRIAL_TEXT, { aggregation_strategy: 'simple', ignore_labels: [] }] })
  if ((output as object[]).some((one) => !('entity_group' in one)))
    throw refusal('callOptions.aggregation_strategy has no effect in this version of Transformers.js')
}

/** A group does not say which tokens it holds. They are the next ones that spell its word. */
async function takeMembers(
  pipeline: Pipeline,
  group: Group,
  left: TaggedToken[],
  ids: number[],
): Promise<TaggedToken[]> {
  for (let count = 1; count <= left.length; count++) {
    const members = left.slice(0, count).map(({ index }) => ids[index]!)
    if ((await pipeline.decode(members, { skip_special_tokens: true })) === group.word) return left.splice(0, count)
  }
  throw new Error(`the pipeline's entity "${printable(group.word)}" is not among its tokens`)
}
