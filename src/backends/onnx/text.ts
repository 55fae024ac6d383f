import { GateInputError } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import type { Abilities, OpenContext } from '../backend.ts'
import { configLabels } from '../heads/classifier.ts'
import { UNUSED_PROMPTS, WITHOUT_QUERIES } from '../role-prompts.ts'
import { loadTokenizer, type Tokenizer } from '../tokenizer.ts'
import { decoderAbilities, takesOneToken } from './decoder.ts'
import { disputedCase, ignoredMask, namedActivation, noting } from './doubts.ts'
import { classifierAbilities, embedderAbilities, taggerAbilities, type TextEncoder } from './encoder.ts'
import { appliedTo, type Ending, endingOf, notesOn, type Trial } from './ending.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'
import { type OnnxOptions, type OnnxTask, refuseUnfitOptions } from './options.ts'
import { isPast } from './past.ts'
import { onlyRuns } from './refusing.ts'
import { readSentenceFiles } from './sentence-files.ts'
import { statedAbilities } from './stated.ts'
import { type OutputRow, runTokens, type TokenFeeder, tokenRows } from './token-feeds.ts'

export interface TextModel {
  path: string
  graph: Graph
  ids: Port
  output: Port
  /** As the option `tokenizer` names one. */
  tokenizer: string
  /** The config.json beside the model, or an empty object. */
  config: Record<string, unknown>
  /** In the place of `loadTokenizer`, for a model that opens many times. */
  load?: typeof loadTokenizer | undefined
}

/** The sizes of an output for one text, without the batch axis. One that is not known is `undefined`. */
type RowShape = readonly (number | undefined)[]

const TRIAL_TEXTS = ['The parcel came on Monday, and we were glad.', 'no', '7 ?! zebra']
const EMBEDDING = /embed|hidden_state/

/** What a graph that reads token ids can do, which follows from its output. */
export async function textAbilities(model: TextModel, options: OnnxOptions, context: OpenContext): Promise<Abilities> {
  const { path, graph, ids, output, config } = model
  const { signal } = context
  const files = await readSentenceFiles(options.model, signal)
  const tokenizer = await (model.load ?? loadTokenizer)(model.tokenizer, signal, files?.lowercase)
  const { padId } = tokenizer
  const unlimited: TokenFeeder = {
    graph,
    ids,
    output: output.name,
    padId,
    padTo: options.padTo,
    contextSize: Infinity,
    config,
  }

  const trialIds = (text: string): number[] => tokenizer.encode([text]).ids.slice(0, fixedSize(ids, 1) ?? options.padTo)
  // A graph that cannot be fed from text still has `run`, and says why when it is asked for more.
  const attempt = async (text: string): Promise<OutputRow | undefined> =>
    (await runTokens(unlimited, [{ ids: trialIds(text) }]).catch(() => []))[0]
  const declared = output.shape.slice(1).map((size) => (typeof size === 'number' ? size : undefined))
  const shape = declared.at(-1) ? declared : ((await attempt(TRIAL_TEXTS[0]!))?.dims ?? declared)
  const trials = TRIAL_TEXTS.map((text): Trial => async () => {
    const row = await attempt(text)
    return row && Array.from(tokenRows(row, 1)[0] ?? [])
  })
  const embeds = options.task
    ? options.task === 'embedding'
    : EMBEDDING.test(output.name) && !/logits/.test(output.name)
  const ending: Ending = embeds
    ? { applied: undefined }
    : await endingOf({ path, graph, output: output.name }, options.endsIn, trials)

  const labels = options.labels ?? configLabels(config)
  const task =
    options.task ?? (embeds ? 'embedding' : taskOf(model, { shape, ending, labels, vocabulary: tokenizer.size }))
  if (!task) {
    const tasks = "'classifier', 'tagger', 'embedding' or 'language-model'"
    return onlyRuns(
      new GateInputError(`onnx: cannot tell what the output ${printable(output.name)} holds. Give task: ${tasks}.`),
    )
  }
  refuseUnfitOptions(task, options)

  const sentence = task === 'embedding' || task === 'classifier' ? files : undefined
  const { contextSize, own } = lengthsOf(unlimited, { tokenizer, task, asked: sentence?.length }, options)
  const feeder = { ...unlimited, contextSize }
  const common: Abilities = {
    ...(Number.isFinite(contextSize) && { contextSize }),
    tokenize: (text) => tokenizer.tokenize(text),
  }
  if (task === 'language-model') {
    const decoder = { feeder, tokenizer, applied: ending.applied, signal }
    return { ...common, ...decoderAbilities(decoder, options), ...(await statedAbilities(decoder, options)) }
  }

  // Sentence Transformers always cuts, but only at its own length.
  const cuts = options.truncate ?? context.truncate ?? (sentence !== undefined && contextSize === own)
  const prompts = {
    ...sentence?.prompts,
    ...given({ default: options.prompts?.document, ...given(options.prompts ?? {}) }),
  }
  const encoder: TextEncoder = { feeder, tokenizer, cuts, prompts }
  const doubts = [await ignoredMask(unlimited, trialIds(TRIAL_TEXTS[0]!)), disputedCase(tokenizer)]
  if (task === 'embedding') {
    const embedder = await embedderAbilities(encoder, { pooled: shape.length === 1, files, signal }, options)
    const unused = [prompts.query, prompts.document].some((one) => one && one !== prompts.default) && UNUSED_PROMPTS
    return noting({ ...common, ...embedder }, { embed: doubts, classify: doubts, [WITHOUT_QUERIES]: [unused] })
  }

  const count = shape.length === 0 && output.shape.length === 1 ? 1 : shape.at(-1)
  const classes = { labels, count, problemType: config.problem_type, applied: appliedTo(count, ending) }
  if (task === 'tagger') return noting({ ...common, ...taggerAbilities(encoder, classes) }, { tag: doubts })
  return noting(
    { ...common, ...classifierAbilities(encoder, classes), ...notesOn('classify', ending) },
    { classify: doubts, rank: [...doubts, !classes.applied && namedActivation(config)] },
  )
}

function taskOf(
  { graph, output, config }: TextModel,
  clues: { shape: RowShape; ending: Ending; labels: readonly string[] | undefined; vocabulary: number },
): OnnxTask | undefined {
  const { shape, ending, labels, vocabulary } = clues
  const architecture = [config.architectures].flat().join()
  const classifies = /Classification/.test(architecture) || ending.applied !== undefined
  if (!classifies && !/logits|prob|score/.test(output.name)) return undefined
  if (shape.length < 2) return 'classifier'

  if (/TokenClassification/.test(architecture)) return 'tagger'
  if (graph.inputs.some(isPast)) return 'language-model'
  // A language model has a column for each token, give or take a few. An export may keep its base model's config.
  const width = shape.at(-1) ?? Infinity
  return width === labels?.length || width < vocabulary / 2 ? 'tagger' : 'language-model'
}

/** The most tokens that fit, and the model's `own` length, which is that without the user's options or a fixed shape. */
function lengthsOf(
  feeder: TokenFeeder,
  { tokenizer, task, asked }: { tokenizer: Tokenizer; task: OnnxTask; asked: number | undefined },
  options: OnnxOptions,
): { contextSize: number; own: number } {
  // A tokenizer with no limit of its own says 1e30, and XLNet says -1.
  const least = (...sizes: unknown[]): number =>
    Math.min(...sizes.filter((size): size is number => typeof size === 'number' && size > 0 && size < 1e9))
  const positions = least(feeder.config.max_position_embeddings, feeder.config.n_positions)
  const own = least(positions, asked ?? tokenizer.config.model_max_length)
  const fixed = takesOneToken(feeder) ? undefined : fixedSize(feeder.ids, 1)
  const size = least(fixed, options.padTo, positions, options.contextSize ?? own)
  return { contextSize: Number.isFinite(size) || task === 'language-model' ? size : 512, own }
}
