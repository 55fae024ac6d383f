import { GateInputError, isRecord } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { probabilitiesOf } from '../../kinds/distribution/measure-row.ts'
import type { Abilities, ClassifyInput } from '../backend.ts'
import { stateText } from '../state.ts'

export type Classifying = Required<Pick<Abilities, 'classify' | 'classifyBatch'>>

/** A text, or a pair of them for a cross-encoder. */
export type Texts = [text: string, pair?: string]

/** A single case is a batch of one. */
export function classifying(classifyBatch: (inputs: ClassifyInput[]) => Promise<number[][]>): Classifying {
  return { classifyBatch, classify: async (input) => (await classifyBatch([input]))[0]! }
}

/** What a classifier reads of a case. One with a single logit is a cross-encoder: it scores the state beside each option. */
export function textsOf({ state, options }: ClassifyInput, inPairs: boolean): Texts[] {
  return inPairs ? options.map(({ label }) => [stateText(state), label]) : [[stateText(state)]]
}

/** A text classifier on any runtime. `logitsOf` runs one batch, and gives a row for each text. */
export function classifierHead(
  logitsOf: (texts: Texts[]) => Promise<number[][]>,
  inPairs: boolean,
  labels: readonly string[] | undefined,
): Classifying {
  return classifying(async (inputs) => {
    const rows = await logitsOf(inputs.flatMap((input) => textsOf(input, inPairs)))
    return inputs.map(({ options }) =>
      inPairs ? probabilitiesOf(rows.splice(0, options.length).flat()) : chooseByLabel(rows.shift()!, labels, options),
    )
  })
}

/** The labels in a config.json. `LABEL_0` and its like are placeholders, and name nothing. */
export function configLabels({ id2label }: Record<string, unknown>): string[] | undefined {
  if (!isRecord(id2label)) return undefined
  const labels = Object.keys(id2label).map((_, id) => String(id2label[id]))
  return labels.every((label, id) => label === `LABEL_${id}`) ? undefined : labels
}

/** A classifier's probabilities over a case's options, which name its labels, or else stand in their order. */
export function chooseByLabel(
  logits: readonly number[],
  labels: readonly string[] | undefined,
  options: ClassifyInput['options'],
): number[] {
  if (!labels) {
    if (options.length === logits.length) return probabilitiesOf(logits)
    throw new GateInputError(
      `the model has ${logits.length} classes and a case has ${options.length} options. Give labels, to name the classes.`,
    )
  }
  if (labels.length !== logits.length) {
    throw new GateInputError(`there are ${labels.length} labels for the model's ${logits.length} classes`)
  }
  const lower = labels.map((label) => label.toLowerCase())
  return probabilitiesOf(
    options.map(({ key, label }) => {
      const at = [labels.indexOf(key), lower.indexOf(key.toLowerCase()), lower.indexOf(label.toLowerCase())].find(
        (one) => one >= 0,
      )
      if (at === undefined) throw unknownName('the classifier', 'label', key, labels)
      return logits[at]!
    }),
  )
}
