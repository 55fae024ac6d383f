import { GateInputError, isRecord } from '../base/errors.ts'
import { unknownName } from '../base/options.ts'
import type { ClassifyInput } from './backend.ts'
import { probabilitiesOf } from './zero-shot.ts'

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
