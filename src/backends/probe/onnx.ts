import type { OnnxGraph, OnnxNode, OnnxWeight } from '../../formats/onnx/write.ts'
import { TOKENS } from './vocabulary.ts'
import { CONSTANT, type Matrix, NORM_EPSILON, pairFrequency, type Weights, WIDTH } from './weights.ts'

/** Turns each pair (a, b) into (-b, a). */
function quarterTurn(): Matrix {
  const matrix = new Float32Array(WIDTH * WIDTH)
  for (let first = 0; first < WIDTH; first += 2) {
    matrix[first * WIDTH + first + 1] = -1
    matrix[(first + 1) * WIDTH + first] = 1
  }
  return matrix
}

/** The same transformer as an ONNX graph. It computes with floats only, so every node can run on a GPU provider. */
export function onnxGraph(model: Weights): OnnxGraph {
  const weights: Record<string, OnnxWeight> = {}
  const nodes: OnnxNode[] = []
  const constant = (data: OnnxWeight['data'], dims: number[] = [data.length]): string => {
    const name = `weight${Object.keys(weights).length}`
    weights[name] = { data, dims }
    return name
  }
  const op = (name: string, inputs: string[], attributes: OnnxNode['attributes'] = {}): string => {
    const output = `value${nodes.length}`
    nodes.push({ op: name, inputs, outputs: [output], attributes })
    return output
  }
  const scalar = (value: number): string => constant(Float32Array.of(value))
  const transposed = (value: string): string => op('Transpose', [value], { perm: [0, 2, 1] })
  const linear = (value: string, matrix: Matrix): string => {
    const rows = matrix.length / WIDTH
    const byColumn = matrix.map((_, at) => matrix[(at % rows) * WIDTH + Math.floor(at / rows)]!)
    return op('MatMul', [value, constant(byColumn, [WIDTH, rows])])
  }
  const rmsNorm = (value: string, gain: Float32Array): string => {
    const meanSquare = op('ReduceMean', [op('Mul', [value, value])], { axes: [2] })
    const size = op('Sqrt', [op('Add', [meanSquare, scalar(NORM_EPSILON)])])
    return op('Mul', [op('Div', [value, size]), constant(gain)])
  }

  let stream = op('Gather', [constant(model.embedding, [TOKENS.length, WIDTH]), 'input_ids'])

  // Summing the constant dimension along the sequence counts the positions.
  const ones = linear(
    stream,
    Float32Array.from({ length: WIDTH }, (_, at) => Number(at === CONSTANT)),
  )
  const position = op('CumSum', [ones, constant(Int32Array.of(1), [])], { exclusive: 1 })
  const mask = op('Mul', [op('Relu', [op('Sub', [transposed(position), position])]), scalar(-1e4)])
  const angle = op('Mul', [position, constant(Float32Array.from({ length: WIDTH }, (_, at) => pairFrequency(at >> 1)))])
  const [cosine, sine] = [op('Cos', [angle]), op('Sin', [angle])]
  const rope = (value: string): string =>
    op('Add', [op('Mul', [value, cosine]), op('Mul', [linear(value, quarterTurn()), sine])])

  for (const layer of model.layers) {
    const input = rmsNorm(stream, layer.norm)
    const products = op('MatMul', [rope(linear(input, layer.query)), transposed(rope(linear(input, layer.key)))])
    const scores = op('Add', [op('Mul', [products, scalar(WIDTH ** -0.5)]), mask])
    const attended = op('MatMul', [op('Softmax', [scores], { axis: -1 }), linear(input, layer.value)])
    stream = op('Add', [stream, linear(attended, layer.output)])
  }
  nodes.push({ op: 'Identity', inputs: [linear(rmsNorm(stream, model.norm), model.output)], outputs: ['logits'] })

  return {
    inputs: [{ name: 'input_ids', type: 'int64', dims: ['batch', 'sequence'] }],
    outputs: [{ name: 'logits', type: 'float32', dims: ['batch', 'sequence', TOKENS.length] }],
    weights,
    nodes,
  }
}
