import { GateInputError, isRecord } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { distinctNames } from '../../base/text.ts'
import { type Behind, withBehind } from '../../kinds/distribution/behind.ts'
import { argmax, probabilitiesOf, sigmoid } from '../../kinds/distribution/measure-row.ts'
import type { Abilities, ClassifyInput, RankInput } from '../backend.ts'
import { stateText } from '../state.ts'

export type Classifying = Required<Pick<Abilities, 'classify' | 'classifyBatch'>>

/** A text, or a pair of them for a cross-encoder. */
export type Texts = [text: string, pair?: string]

/** What a classifier's last layer gives. */
export interface Classes {
  labels: readonly string[] | undefined
  /** How many outputs it has, where that is known before a run. A text model with one is a cross-encoder. */
  count?: number | undefined
  /** The `problem_type` of its config.json. */
  problemType?: unknown
  /** The activation that the model has applied itself. */
  applied?: 'softmax' | 'log-softmax' | 'sigmoid' | undefined
}

/** A single case is a batch of one. */
export function classifying(classifyBatch: (inputs: ClassifyInput[]) => Promise<number[][]>): Classifying {
  return { classifyBatch, classify: async (input) => (await classifyBatch([input]))[0]! }
}

/** What a model reads of an input. A cross-encoder reads the state beside each option, or the query beside each document. */
export function textsOf(input: string | ClassifyInput | RankInput, inPairs: boolean): Texts[] {
  if (typeof input === 'string') return [[input]]
  if ('documents' in input) return input.documents.map((document) => [input.query, document])
  const text = stateText(input.state)
  return inPairs ? input.options.map(({ label }) => [text, label]) : [[text]]
}

/** A text classifier on any runtime. `outputsOf` runs one batch, and gives the model's own row for each text. */
export function classifierHead(outputsOf: (texts: Texts[]) => Promise<number[][]>, classes: Classes): Abilities {
  const inPairs = classes.count === 1
  const head = classifying(async (inputs) => {
    const rows = await outputsOf(inputs.flatMap((input) => textsOf(input, inPairs)))
    return inputs.map(({ options }) =>
      inPairs
        ? chooseByScore(rows.splice(0, options.length).flat(), classes, options)
        : chooseByLabel(rows.shift()!, classes, options),
    )
  })
  if (inPairs) return { ...head, rank: async (input) => (await outputsOf(textsOf(input, true))).flat() }
  return { ...head, ...labelsOf(classes) }
}

/** The ability `labels`. Classes without names go by Transformers' placeholders. */
export function labelsOf({ labels, count }: Classes): Pick<Abilities, 'labels'> {
  if (labels) return { labels: [...labels] }
  return count ? { labels: placeholders(count) } : {}
}

const placeholders = (length: number): string[] => Array.from({ length }, (_, id) => `LABEL_${id}`)

/** The labels in a config.json. `LABEL_0` and its like are placeholders, and name nothing. */
export function configLabels({ id2label }: Record<string, unknown>): string[] | undefined {
  if (!isRecord(id2label)) return undefined
  const labels = Object.keys(id2label).map((_, id) => String(id2label[id]))
  return labels.every((label, id) => label === `LABEL_${id}`) ? undefined : labels
}

const byName = (names: readonly string[], values: readonly number[]): Record<string, number> =>
  Object.fromEntries(names.map((name, at) => [name, values[at]!]))

function chooseByScore(outputs: number[], { applied }: Classes, options: ClassifyInput['options']): number[] {
  const keys = options.map(({ key }) => key)
  if (applied !== 'sigmoid')
    return withBehind(probabilitiesOf(outputs), { logits: outputs, scores: byName(keys, outputs.map(sigmoid)) })
  // The same row as from the graph without its sigmoid, so that the two can be compared.
  const logits = outputs.map((score) => Math.log(score / Math.max(1 - score, 2 ** -25)))
  return withBehind(probabilitiesOf(logits), { logits, scores: byName(keys, outputs), applied: true })
}

/** A classifier's probabilities over a case's options, which name its labels, or else stand in their order. */
export function chooseByLabel(
  outputs: readonly number[],
  { labels, problemType, applied }: Classes,
  options: ClassifyInput['options'],
): number[] {
  if (problemType === 'regression') {
    throw new GateInputError(
      "config.json has the problem_type regression, so the model's outputs are no classes. Gate it with task: 'run'.",
    )
  }
  const names = labels && distinctNames(labels)
  const places = placesOf(options, names, outputs.length)
  const pick = (values: readonly number[]): number[] => places.map((at) => values[at]!)
  const own: Behind = {
    ...(applied ? { applied: true } : { logits: pick(outputs) }),
    ...(!names && { unnamed: true }),
    ...(places.length === outputs.length && places.some((place, at) => place !== at) && { reordered: true }),
  }

  if (applied === 'sigmoid' || (!applied && problemType === 'multi_label_classification')) {
    const chances = applied ? outputs : outputs.map(sigmoid)
    const classes = places.length < outputs.length ? { classes: byName(names!, chances) } : {}
    return withBehind(pick(chances), { ...own, ...classes, independent: true })
  }
  const all = applied ? (applied === 'softmax' ? outputs : outputs.map(Math.exp)) : probabilitiesOf(outputs)
  if (places.length === outputs.length) return withBehind(pick(all), own)
  const share = sum(pick(all))
  const row = applied ? pick(all).map((value) => value / share) : probabilitiesOf(pick(outputs))
  const outside = places.includes(argmax(all)) ? {} : { outside: names![argmax(all)]! }
  return withBehind(row, { ...own, classes: byName(names!, all), ...outside })
}

/** Where each option stands among the classes. */
function placesOf(options: ClassifyInput['options'], names: string[] | undefined, count: number): number[] {
  if (!names) {
    if (options.length === count) return [...options.keys()]
    throw new GateInputError(
      `the model has ${count} classes and a case has ${options.length} options. Give labels, to name the classes.`,
    )
  }
  if (names.length !== count)
    throw new GateInputError(`there are ${names.length} labels for the model's ${count} classes`)
  const exact = new Map(names.map((name, at) => [name, at]))
  const lower = new Map(names.map((name, at) => [name.toLowerCase(), at] as const).toReversed())
  return options.map(({ key, label }) => {
    const at = exact.get(key) ?? lower.get(key.toLowerCase()) ?? lower.get(label.toLowerCase())
    if (at === undefined) throw unknownName('the classifier', 'label', key, names)
    return at
  })
}
