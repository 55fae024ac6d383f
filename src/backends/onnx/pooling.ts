import { posix } from 'node:path'
import { tensorNumbers } from '../../base/tensor.ts'
import { describeValue, printable } from '../../base/text.ts'
import { readTensors } from '../../formats/tensors/read-tensors.ts'
import { findBeside, readBeside, resolveModelFile } from '../model-file.ts'
import type { OnnxOptions } from './options.ts'
import { cannotFollow, type SentenceFiles } from './sentence-files.ts'

/** Makes one vector of a text's token states. The first `prompt` of those are its prompt's. */
export type Pool = (states: number[][], prompt: number) => number[]

type VectorStep = (vector: number[]) => number[]

const POOLED = 'sentence_embedding'

const total = (values: number[], weight = (_at: number): number => 1): number =>
  values.reduce((sum, value, at) => sum + value * weight(at), 0)

/** Each takes one dimension's values, token by token, and the number of tokens that were left out before them. */
const MODES: Record<string, (values: number[], skipped: number) => number> = {
  cls: (values) => values[0]!,
  max: (values) => values.reduce((most, value) => Math.max(most, value), -Infinity),
  mean: (values) => total(values) / values.length,
  mean_sqrt_len_tokens: (values) => total(values) / Math.sqrt(values.length),
  weightedmean: (values, skipped) =>
    total(values, (at) => skipped + at + 1) / (values.length * (skipped + (values.length + 1) / 2)),
  lasttoken: (values) => values.at(-1)!,
}

/** The older spelling of each mode, in the order in which their vectors are joined. */
const FLAGS = {
  pooling_mode_cls_token: 'cls',
  pooling_mode_max_tokens: 'max',
  pooling_mode_mean_tokens: 'mean',
  pooling_mode_mean_sqrt_len_tokens: 'mean_sqrt_len_tokens',
  pooling_mode_weightedmean_tokens: 'weightedmean',
  pooling_mode_lasttoken: 'lasttoken',
}

const DENSE_ACTIVATIONS = new Map<unknown, (value: number) => number>([
  ['torch.nn.modules.linear.Identity', (value) => value],
  ['torch.nn.modules.activation.Tanh', Math.tanh],
  ['torch.nn.modules.activation.ReLU', (value) => Math.max(value, 0)],
])

// The floor is PyTorch's. It keeps a vector of zeros as it is.
function toUnitLength(vector: number[]): number[] {
  const length = Math.max(Math.hypot(...vector), 1e-12)
  return vector.map((value) => value / length)
}

/** The user's options, then the model's modules, and with neither a mean at unit length. */
export async function poolOf(
  { model, pooling, normalize }: OnnxOptions,
  files: SentenceFiles | undefined,
  signal: AbortSignal,
): Promise<Pool> {
  let config: Record<string, unknown> = {}
  const steps: VectorStep[] = files ? [] : [toUnitLength]
  let modes = pooling ? [pooling as string] : ['mean']
  for (const [at, { type, folder }] of (files?.modules ?? []).entries()) {
    const file = posix.join(folder, 'config.json')
    if (type === 'Pooling' && at === 0) {
      config = await readBeside(model, file, signal)
      if (!pooling) modes = modesIn(config, file)
    } else if (type === 'Dense') steps.push(await dense(model, folder, signal))
    else if (type === 'Normalize') steps.push(toUnitLength)
    else if (type !== 'Dropout') {
      const fix = 'Export a graph that holds it, with the output sentence_embedding.'
      throw cannotFollow('modules.json', `its module ${printable(type, 100)} is not supported. ${fix}`)
    }
  }
  if (files && !pooling && files.modules[0]?.type !== 'Pooling')
    throw cannotFollow('modules.json', 'no Pooling module follows its Transformer. Give pooling.')

  if (normalize === false && steps.at(-1) === toUnitLength) steps.pop()
  if (files?.width) steps.push((vector) => vector.slice(0, files.width))
  if (normalize) steps.push(toUnitLength)
  return (states, prompt) => {
    const skipped = config.include_prompt === false ? prompt : 0
    const kept = states.slice(skipped)
    const columns = (states[0] ?? []).map((_, axis) => kept.map((state) => state[axis]!))
    const pooled = modes.flatMap((mode) => columns.map((values) => MODES[mode]!(values, skipped)))
    return steps.reduce((vector, step) => step(vector), pooled)
  }
}

/** For an output that the graph has pooled. Only the user may ask for more. */
export const leftAsItIs = ({ normalize }: OnnxOptions): VectorStep => (normalize ? toUnitLength : (vector) => vector)

function modesIn(config: Record<string, unknown>, file: string): string[] {
  const flagged = Object.entries(FLAGS).flatMap(([flag, mode]) => (config[flag] ? [mode] : []))
  const modes = [config.pooling_mode ?? flagged].flat() as string[]
  if (modes.length === 0) throw cannotFollow(file, 'it is absent, or names no pooling mode. Give pooling.')
  const unknown = modes.find((mode) => !Object.hasOwn(MODES, mode))
  if (unknown !== undefined) throw cannotFollow(file, `${describeValue(unknown)} is not a pooling mode. Give pooling.`)
  return modes
}

async function dense(model: string, folder: string, signal: AbortSignal): Promise<VectorStep> {
  const [configName, weightsName] = [posix.join(folder, 'config.json'), posix.join(folder, 'model.safetensors')]
  const config = await readBeside(model, configName, signal)
  const activate = DENSE_ACTIVATIONS.get(config.activation_function ?? 'torch.nn.modules.activation.Tanh')
  if (!activate) throw cannotFollow(configName, `${describeValue(config.activation_function)} is not supported`)
  const elsewhere = ['module_input_name', 'module_output_name'].find((name) => (config[name] ?? POOLED) !== POOLED)
  if (config.use_residual || elsewhere)
    throw cannotFollow(configName, `its ${elsewhere ?? 'use_residual'} is not supported`)

  const file = await findBeside(model, weightsName, signal)
  if (!file) throw cannotFollow('modules.json', `its Dense module has no ${printable(weightsName, 100)}`)
  const { 'linear.weight': weight, 'linear.bias': bias } = await readTensors(await resolveModelFile(file, signal))
  if (weight?.dims.length !== 2) throw cannotFollow(file, 'it has no matrix linear.weight')
  const [rows, width] = weight.dims as [number, number]
  const [weights, biases] = [tensorNumbers(weight), bias ? tensorNumbers(bias) : []]
  return (vector) => {
    if (vector.length !== width)
      throw cannotFollow(file, `it takes ${width} values, and the model gives ${vector.length}`)
    return Array.from({ length: rows }, (_, row) =>
      activate(total(vector, (at) => weights[row * width + at]!) + (biases[row] ?? 0)),
    )
  }
}
