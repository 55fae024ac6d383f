import { probabilitiesOf } from '../../backends/zero-shot.ts'
import { listNames, plural } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { argmax } from '../../kinds/distribution/measure-row.ts'
import type { Reading } from '../../kinds/distribution/reading.ts'
import { readRows } from '../../kinds/distribution/shapes.ts'

export interface LabelledRow {
  labels: string[]
  values: ArrayLike<number>
}

/** What `classify` gave, in the order of the case's options, or what is wrong with it. */
export type Output = LabelledRow | string

/** The values are copied, since a backend may write its next answer into the same buffer. */
export function readOutput(output: unknown, options: Case['options'], activation: Reading['activation']): Output {
  const [row, ...more] = readRows(output).values()
  if (more.length > 0) return `is a batch of ${more.length + 1}, not one distribution`
  if (typeof row === 'string') return row
  const { labels: given, values } = row!
  const labels = options.map(({ key }) => key)
  if (!given && values.length !== labels.length)
    return `has ${plural(values.length, 'value')} for ${labels.length} options`
  if (given && (given.length !== labels.length || !labels.every((key) => given.includes(key)))) {
    return `has the labels ${listNames(given)}, and the case's keys are ${listNames(labels)}`
  }

  const ordered = labels.map((key, at) => values[given ? given.indexOf(key) : at] as number)
  // Anything but a number is left as it is, to be named when it is measured.
  if (!ordered.every((value) => typeof value === 'number')) return { labels, values: ordered }
  if (activation === 'softmax') return { labels, values: probabilitiesOf(ordered) }
  if (activation === 'sigmoid') return { labels, values: ordered.map((logit) => 1 / (1 + Math.exp(-logit))) }
  return { labels, values: values instanceof Float32Array ? Float32Array.from(ordered) : ordered }
}

/** A tie goes to the first label by name, as it does in the comparison. */
export function choiceOf({ labels, values }: LabelledRow): string {
  const top = values[argmax(values)]
  return labels.filter((_, at) => values[at] === top).sort()[0]!
}
