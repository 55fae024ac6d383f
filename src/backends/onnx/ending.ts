import { sum } from '../../base/statistics.ts'
import { type NodeOutline, readOnnxNodes } from '../../formats/onnx/read-nodes.ts'
import type { Abilities } from '../backend.ts'
import type { Classes } from '../heads/classifier.ts'
import type { Graph } from './graph.ts'
import type { OnnxOptions } from './options.ts'

type Applied = Classes['applied']

/** Runs the model on a made-up input, and gives one row of its output. */
export type Trial = () => Promise<number[] | undefined>

export interface Ending {
  applied: Applied
  /** What was assumed, where the outputs could also be read in another way. */
  doubt?: string
}

const ACTIVATIONS: Record<string, Applied> = {
  Softmax: 'softmax',
  QLinearSoftmax: 'softmax',
  LogSoftmax: 'log-softmax',
  Sigmoid: 'sigmoid',
  HardSigmoid: 'sigmoid',
  QLinearSigmoid: 'sigmoid',
}

/** These move, pick, round or average the values of their first input. */
const KEEPS_MEANING =
  /^(Identity|Cast|CastLike|Reshape|Flatten|Squeeze|Unsqueeze|Transpose|Expand|Dropout|Clip|Slice|Split|Gather\w*|(Dynamic)?QuantizeLinear|DequantizeLinear|Reduce(Mean|Max)|(Global)?(Average|Max)Pool)$/

/** These scale probabilities, or join those of several models. */
const COMBINES = /^(Add|Sub|Mul|Div|Sum|Mean|Max|Min|Concat)$/

const DOUBT =
  "on made-up inputs every output was between 0 and 1, and was read as a logit. If they are probabilities, give onnx() endsIn: 'sigmoid'"

/** The activation that a model has applied to an output: as the user says, else as its nodes or its values show. */
export async function endingOf(
  { path, graph, output }: { path: string; graph: Graph; output: string },
  endsIn: OnnxOptions['endsIn'],
  trials: Trial[],
): Promise<Ending> {
  if (endsIn) return { applied: endsIn === 'logits' ? undefined : endsIn }
  const applied = lastActivation(await readOnnxNodes(path), graph, output)
  if (applied || trials.length === 0) return { applied }

  // A softmax can be spelled in many ways, and its values give it away. A sigmoid's do not.
  const rows: number[][] = []
  for (const trial of trials) {
    const row = await trial()
    if (!row?.every((value) => value >= 0 && value <= 1)) return { applied }
    rows.push(row)
  }
  const plain = rows.every((row) => row.length > 1 && Math.abs(sum(row) - 1) < 0.01)
  return plain ? { applied: 'softmax' } : { applied, doubt: DOUBT }
}

/** One column of a softmax is a probability that stands alone. */
export function appliedTo(count: number | undefined, { applied }: Ending): Applied {
  return count === 1 && applied === 'softmax' ? 'sigmoid' : applied
}

export function notesOn(ability: string, { doubt }: Ending): Pick<Abilities, 'abilityNotes'> {
  return doubt ? { abilityNotes: { [ability]: doubt } } : {}
}

function lastActivation(nodes: NodeOutline[], graph: Graph, output: string): Applied {
  // For each value that depends on the inputs: what it last went through. Weights and constants are absent.
  const values = new Map<string, string | undefined>(graph.inputs.map(({ name }) => [name, undefined]))
  for (const { op, inputs, outputs } of nodes) {
    const varying = inputs.filter((name) => values.has(name)).map((name) => values.get(name))
    if (varying.length === 0 || op === 'Shape' || op === 'Size') continue
    const through = ACTIVATIONS[op] ?? after(op, values.get(inputs[0]!), varying)
    for (const name of outputs) values.set(name, through)
  }
  const last = values.get(output)
  return Object.values(ACTIVATIONS).find((applied) => applied === last)
}

/** Also follows the steps of an activation that is written out: `exp`, `sum of exp` and `1 + exp`. */
function after(op: string, first: string | undefined, varying: (string | undefined)[]): string | undefined {
  if (KEEPS_MEANING.test(op)) return first
  if (op === 'Exp') return first === 'log-softmax' ? 'softmax' : 'exp'
  if (op === 'Log') return first === 'softmax' ? 'log-softmax' : undefined
  if (op === 'ReduceSum' && first === 'exp') return 'sum of exp'
  if (op === 'Add' && varying.join() === 'exp') return '1 + exp'
  if ((op === 'Div' || op === 'Reciprocal') && varying.at(-1) === '1 + exp') return 'sigmoid'
  if (op === 'Div' && varying.join() === 'exp,sum of exp') return 'softmax'
  const [one] = varying
  const alike = (one === 'softmax' || one === 'sigmoid') && varying.every((other) => other === one)
  return alike && COMBINES.test(op) ? one : undefined
}
