import type { ClassifyInput } from '../backends/backend.ts'
import { splitState } from '../backends/state.ts'
import { deepCopy } from '../base/copy.ts'
import { is } from '../base/options.ts'
import { listNames, plural } from '../base/text.ts'
import { type CaseWithOptions, readChoices } from '../formats/manifest.ts'
import { looksActivated } from '../kinds/distribution/check-row.ts'
import { kind } from '../kinds/distribution/index.ts'
import { asStated } from '../kinds/distribution/measure-behind.ts'
import { argmax, probabilitiesOf, sigmoid } from '../kinds/distribution/measure-row.ts'
import { isIndependent, type Reading, READING_RULES } from '../kinds/distribution/options.ts'
import { inOrderOf, type Row } from '../kinds/distribution/shapes.ts'
import { isFlaw } from '../kinds/flaw.ts'
import { otherOutputs } from './settings/outputs.ts'
import { type CallTask, Skip } from './task.ts'

export interface ClassifyOptions extends Omit<Reading, 'dims'> {
  /** A case with more options is skipped. Default: no limit. */
  maxOptions?: number
}

/** The command's default for `maxOptions`. It bounds only the options that a case lists itself. */
export const MAX_OWN_OPTIONS: unique symbol = Symbol('maxOwnOptions')

type WithCommandDefault = ClassifyOptions & { [MAX_OWN_OPTIONS]?: number }

/** A choice among a case's options. */
export const classify: CallTask<CaseWithOptions, ClassifyInput, Row, ClassifyOptions> = {
  kind,
  needs: ['classify'],
  otherOutputs,
  options: {
    maxOptions: is.positiveCount,
    activation: READING_RULES.activation,
    independent: READING_RULES.independent,
  },
  // `read` applies the activation, so that faults are planted in probabilities.
  reading: (options) => ({
    independent: options.activation ? isIndependent(options) : options.independent,
    whole: true,
  }),
  readCase: readChoices,

  input({ state, options, sharesOptions }, settings: WithCommandDefault) {
    const { maxOptions = (sharesOptions ? undefined : settings[MAX_OWN_OPTIONS]) ?? Infinity } = settings
    if (options.length > maxOptions) throw new Skip(`it has ${options.length} options, and the most is ${maxOptions}`)
    return { ...splitState(deepCopy(state)), options: options.map(({ key, label }) => ({ key, label })) }
  },
  alsoNeeds: ({ images = [] }) => (images.length > 0 ? { ability: 'vision', because: 'has an image' } : undefined),
  prepare: (model, input) => model.prepare?.(input),
  call: (model, input) => model.classify!(input),
  tokens: (model, input) => model.inputTokens?.(input),
  batch: { needs: 'classifyBatch', call: (model, inputs) => model.classifyBatch!(inputs) },

  read(raw, { options }, reading) {
    const given = kind.read(raw, {})
    if (isFlaw(given)) return given
    const row = asStated(given, reading)
    const behind = structuredClone(row.behind)
    // A graph that ends in a sigmoid has done what `activation` asks.
    const activation = behind?.independent && reading.activation === 'sigmoid' ? undefined : reading.activation
    const labels = options.map(({ key }) => key)
    const values = inOrderOf(labels, row)
    if (!values && !row.labels)
      return { flaw: `has ${plural(row.values.length, 'value')} for ${labels.length} options` }
    if (!values)
      return { flaw: `has the labels ${listNames(row.labels!)}, and the case's keys are ${listNames(labels)}` }
    // Anything but a number is left as it is, to be named when it is measured.
    if (!values.every((value) => typeof value === 'number')) return { labels, values }
    if (!activation)
      return { labels, behind, values: row.values instanceof Float32Array ? Float32Array.from(values) : values }
    const activated = activation === 'softmax' ? probabilitiesOf(values) : values.map(sigmoid)
    return { labels, behind, values: activated, activatedTwice: looksActivated(values, activation) }
  },

  bare: ({ values }) => values,

  allChosen: ({ labels, values, behind }, options) =>
    isIndependent(options) || behind?.independent
      ? labels!.filter((_, at) => (values[at] as number) >= 0.5)
      : undefined,

  // A tie goes to the first label by name, as it does in the comparison.
  choiceOf({ labels, values, behind }, reference) {
    // Where the reference too prefers some other class, the user has narrowed the choice on purpose.
    if (behind?.outside && reference?.behind && !reference.behind.outside) return behind.outside
    const top = values[argmax(values as ArrayLike<number>)]
    return labels!.filter((_, at) => values[at] === top).sort()[0]!
  },
}
