import { is } from '../../base/options.ts'
import { listNames, plural } from '../../base/text.ts'
import { solidPng } from '../../formats/solid-png.ts'
import { behindOf, withBehind } from '../../kinds/distribution/behind.ts'
import type { Abilities, ClassifyInput, OutputSettings } from '../backend.ts'
import {
  chooseByLabel,
  type Classes,
  classifierHead,
  classifying,
  configLabels,
  labelsOf,
  type Texts,
  textsOf,
} from '../heads/classifier.ts'
import { onlyImage, readImage } from '../image-bytes.ts'
import { namedActivation, noting } from '../onnx/doubts.ts'
import { stateText } from '../state.ts'
import { type Head, type OpenPipeline, rowsOf, TRIAL_TEXT } from './head.ts'
import { refusal } from './options.ts'
import type { PipelineResult, Pipeline } from './pipeline.ts'
import { type TokenCounter, counterOf } from './counter.ts'

type ClassScores = { label: string; score: number }[]

const EVERY_CLASS = { top_k: null }
const ONE_LABEL = 'it has one label, so its tokenizer and model were called on pairs, as a reranker is'

const tryText = (pipeline: Pipeline): Promise<PipelineResult> => pipeline.call({ args: [[TRIAL_TEXT], EVERY_CLASS] })
export const tryImage = (pipeline: Pipeline): Promise<PipelineResult> =>
  pipeline.call({ images: [solidPng(64, 64, [128, 128, 128])], args: [] })

/** The pipeline names every class by id2label, so that must have a name for each. */
export function classesOf({ config }: OpenPipeline, { logits }: PipelineResult): Classes {
  const [labels, count] = [configLabels(config), logits[0]!.dims.at(-1)!]
  const names = (config.id2label ?? {}) as Record<number, unknown>
  const named = Object.keys(names).length
  if (config.id2label && named !== count)
    throw refusal(
      `config.json has ${plural(named, 'label')} in id2label, and the model gives ${plural(count, 'score')}`,
    )
  const unnamed = config.id2label ? Array.from({ length: count }).findIndex((_, id) => is.text(names[id])) : -1
  if (unnamed >= 0) throw refusal(`id2label of config.json has no name for class ${unnamed}. Its keys count from 0`)
  return { labels, count, problemType: config.problem_type }
}

/** A pipeline's users get each class by its name. */
const namesOf = (classes: Classes): Abilities => ({ ...labelsOf(classes), outputSettings: labelsOf(classes) })

export const textClassifier: Head = {
  trial: tryText,

  async abilities(open) {
    const { pipeline, config } = open
    const [counter, classes] = [counterOf(open), classesOf(open, await tryText(pipeline))]
    const inPairs = classes.count === 1
    const inputTokens: Abilities['inputTokens'] = (input) => counter.tokens(textsOf(input, inPairs))
    if (inPairs) {
      const doubts = [ONE_LABEL, namedActivation(config)]
      const abilities = { ...counter.abilities, inputTokens, ...classifierHead(pairScorer(pipeline, counter), classes) }
      return noting({ ...abilities, outputSettings: loneScore(classes) }, { rank: doubts, classify: [ONE_LABEL] })
    }
    const head = classifying(async (inputs) => {
      const texts = inputs.flatMap((input) => textsOf(input, false))
      await counter.admit(texts)
      return choices(await pipeline.call({ args: [texts.flat(), EVERY_CLASS] }), classes, inputs)
    })
    return { ...counter.abilities, inputTokens, ...head, ...namesOf(classes) }
  },
}

/** What the pipeline makes of a lone logit. Only with a sigmoid is it of use, and so is its label. */
function loneScore(classes: Classes): OutputSettings {
  return classes.problemType === 'multi_label_classification'
    ? { ...labelsOf(classes), format: 'a sigmoid (problem_type in config.json)' }
    : { format: 'a softmax of one label, which is always 1' }
}

function pairScorer(pipeline: Pipeline, counter: TokenCounter): (pairs: Texts[]) => Promise<number[][]> {
  return async (pairs) => {
    await counter.admit(pairs)
    return rowsOf(await pipeline.scorePairs(pairs as string[][]))
  }
}

export const imageClassifier: Head = {
  trial: tryImage,

  async abilities(open) {
    const { problemType, ...classes } = classesOf(open, await tryImage(open.pipeline))
    if (classes.count === 1) throw refusal("the model has one class, and the pipeline's score of that is always 1")
    const bytesOf = async ({ images }: ClassifyInput): Promise<Uint8Array> =>
      new Uint8Array((await readImage(onlyImage(images))).bytes)
    const head = classifying(async (inputs) => {
      const images = await Promise.all(inputs.map(bytesOf))
      return choices(await open.pipeline.call({ images, args: [EVERY_CLASS] }), classes, inputs)
    })
    const ignored =
      (problemType === 'multi_label_classification' || problemType === 'regression') &&
      `the pipeline takes a softmax, although config.json has the problem_type ${problemType}`
    return noting({ ...head, ...namesOf(classes), vision: true }, { classify: [ignored] })
  },
}

/** The pipeline's own scores over each case's options, with the model's logits behind them. */
function choices({ output, logits }: PipelineResult, classes: Classes, inputs: ClassifyInput[]): number[][] {
  const applied = classes.problemType === 'multi_label_classification' ? 'sigmoid' : 'softmax'
  const names = labelsOf(classes).labels!
  return rowsOf(logits[0]!).map((row, at) => {
    const { options } = inputs[at]!
    const scores = inClassOrder((output as ClassScores[])[at]!, names, row)
    const behind = behindOf(chooseByLabel(row, classes, options))
    return withBehind([...chooseByLabel(scores, { ...classes, applied }, options)], behind)
  })
}

/** The pipeline sorts by score. Of two classes with one name, the one with the larger logit comes first. */
function inClassOrder(scored: ClassScores, names: string[], logits: number[]): number[] {
  const byName = new Map<string, number[]>()
  for (const { label, score } of scored) byName.set(String(label), [...(byName.get(String(label)) ?? []), score])
  const scores = names.map(() => NaN)
  for (const id of [...names.keys()].sort((a, b) => logits[b]! - logits[a]!))
    scores[id] = byName.get(names[id]!)?.shift() ?? NaN
  return scores
}

export const zeroShotClassifier: Head = {
  trial: (pipeline) => pipeline.call({ args: [TRIAL_TEXT, ['post']] }),

  abilities(open) {
    const { pipeline, config, callOptions } = open
    const { hypothesis_template: template = 'This example is {}.', multi_label: each } = callOptions
    const known = Object.keys(config.label2id ?? {}).map((label) => label.toLowerCase())
    const needed = [['entailment'], ...(each ? [['contradiction', 'not_entailment']] : [])]
    const [lacking] = needed.find((names) => !names.some((name) => known.includes(name))) ?? []
    if (lacking)
      throw refusal(`label2id of config.json has no ${lacking}, so the pipeline would guess it: ${listNames(known)}`)

    const counter = counterOf(open)
    const pairsOf = ({ state, options }: ClassifyInput): Texts[] =>
      options.map(({ label }) => [stateText(state), (template as string).replace('{}', label)])

    async function classify(input: ClassifyInput): Promise<number[]> {
      await counter.admit(pairsOf(input))
      const labels = input.options.map(({ label }) => label)
      const { output } = await pipeline.call({ args: [stateText(input.state), labels, callOptions] })
      const sorted = output as { labels: string[]; scores: number[] }
      const row = labels.map((label) => sorted.scores[sorted.labels.indexOf(label)] ?? NaN)
      return each || labels.length === 1 ? withBehind(row, { independent: true }) : row
    }
    const inputTokens: Abilities['inputTokens'] = (input) =>
      counter.tokens(typeof input === 'object' && 'options' in input ? pairsOf(input) : textsOf(input, true))
    return { ...counter.abilities, inputTokens, classify }
  },
}
