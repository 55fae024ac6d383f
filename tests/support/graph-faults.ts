// Single faults, planted in any ONNX file.
import type { Random } from '../../src/base/random.ts'
import { readOnnx } from '../../src/formats/onnx/read.ts'
import { ATTRIBUTE_TYPES, DATA_TYPES, type NodeProto } from '../../src/formats/onnx/schema.ts'
import { dimsOf, readValues, withRawValues } from '../../src/formats/onnx/tensors.ts'
import { writeOnnx } from '../../src/formats/onnx/write-model.ts'

type WeightFault = (values: Float32Array, dims: number[], random: Random) => Float32Array

const WEIGHT_FAULTS: Record<string, WeightFault> = {
  scaled(values, _, random) {
    const factor = random.pick([0.5, 0.9, 1.03, 1.25, 2, -1])
    return values.map((value) => factor * value)
  },
  zeroed: (values) => values.map(() => 0),
  // Its last two axes, under the same shape, so that the file still loads.
  transposed(values, dims) {
    const [rows, columns] = dims.slice(-2)
    const size = rows * columns
    return values.map((_, at) => values[at - (at % size) + (at % rows) * columns + Math.floor((at % size) / rows)])
  },
  shuffled: (values, _, random) => Float32Array.from(random.shuffled(Array.from(values))),
}

const OTHER_OPERATOR: Record<string, string> = {
  Add: 'Sub',
  Sub: 'Add',
  Mul: 'Add',
  Div: 'Mul',
  Relu: 'Abs',
  LeakyRelu: 'Elu',
  Tanh: 'Softsign',
  Erf: 'Tanh',
  Sigmoid: 'HardSigmoid',
  Softmax: 'Hardmax',
  MaxPool: 'AveragePool',
  ReduceMean: 'ReduceMax',
}

const OTHER_ATTRIBUTE: Record<string, object> = {
  'Softmax axis': { i: -2, type: ATTRIBUTE_TYPES.INT },
  'LayerNormalization epsilon': { f: 0.1 },
  'LeakyRelu alpha': { f: 0.3 },
  'Gemm alpha': { f: 0.9 },
  'Conv pads': { ints: [2, 0, 0, 2] },
  'CumSum exclusive': { i: 1 },
  'CumSum reverse': { i: 1 },
  'LpNormalization p': { i: 1 },
}

export const FAULT_KINDS = [...Object.keys(WEIGHT_FAULTS), 'operator', 'attribute']

/** Writes `source` to `target` with one fault. It gives the node, and the weight if it changed one. */
export async function plantFault(source: string, target: string, kind: string, random: Random) {
  const { model } = await readOnnx(source)
  const { node: nodes, initializer } = model.graph
  let place: { node: string; weight?: string }
  if (kind === 'operator') {
    const node = random.pick(nodes.filter(({ opType }) => opType! in OTHER_OPERATOR))
    node.opType = OTHER_OPERATOR[node.opType!]
    place = { node: node.name! }
  } else if (kind === 'attribute') {
    const changeable = (node: NodeProto) =>
      node.attribute.map((one) => ({ node, one, other: OTHER_ATTRIBUTE[`${node.opType} ${one.name}`] }))
    const { node, one, other } = random.pick(nodes.flatMap(changeable).filter(({ other }) => other))
    Object.assign(one, other)
    place = { node: node.name! }
  } else {
    const least = kind === 'transposed' ? 2 : 1
    const weight = random.pick(
      initializer.filter(({ dataType, dims }) => dataType === DATA_TYPES.FLOAT && dims.length >= least),
    )
    const values = WEIGHT_FAULTS[kind]((await readValues(weight)).data as Float32Array, dimsOf(weight), random)
    Object.assign(weight, withRawValues(weight, new Uint8Array(values.buffer)))
    place = { node: nodes.find(({ input }) => input.includes(weight.name!))!.name!, weight: weight.name! }
  }
  await writeOnnx(target, model)
  return place
}
