import { transposed } from '../weight.ts'
import { dequantized, fromNBits, isCodes, listConstant, type ScaleLayout } from './constants.ts'
import type { Coding, GraphOperand, PlainNode } from './plain-node.ts'
import type { CodeWiring } from './wiring.ts'

type Given = GraphOperand | undefined
/** Nothing, where the node stays as it is. */
type Rewrite = (node: PlainNode, wiring: CodeWiring) => Given

/** What each output of a node would be without quantization: that of a plain operator, or what the node was given. */
export function unquantize(node: PlainNode, wiring: CodeWiring): (port: number) => GraphOperand {
  if (node.op === 'DynamicQuantizeLinear') {
    const [scale, zero] = [0, 1].map((at) => ({ dynamic: { name: node.moreOutputs[at] ?? '' } }))
    return (port) => [{ ...node.inputs[0], coding: { scale, zero } }, scale, zero][port]!
  }
  const rewrite = Object.hasOwn(REWRITES, node.op) ? REWRITES[node.op] : node.op.startsWith('QLinear') && qLinear
  const first = rewrite && rewrite(node, wiring)
  if (first) return () => first
  const kept = tidy(node)
  const coding = MOVES.test(node.op) || PICKS.test(node.op) ? node.inputs[0]?.coding : undefined
  return (port) => ({ node: kept, port, coding })
}

const numberIn = ({ attributes }: PlainNode, name: string, usual: number): number => Number(attributes[name] ?? usual)

const as = (node: PlainNode, op: string, inputs: Given[], attributes: PlainNode['attributes'] = {}): GraphOperand => ({
  node: tidy({ ...node, op, inputs, attributes }),
  port: 0,
})

/** One form for what can be written in two. */
function tidy(node: PlainNode): PlainNode {
  const inputs = node.inputs.slice(0, node.inputs.findLastIndex(Boolean) + 1)
  if (['Add', 'Mul'].includes(node.op) && inputs[0]?.constant && !inputs[1]?.constant) inputs.reverse()
  const moved = node.op === 'Split' ? 'split' : /^(Reduce|Squeeze|Unsqueeze)/.test(node.op) ? 'axes' : ''
  const { [moved]: list, ...attributes } = node.attributes
  if (!Array.isArray(list)) return { ...node, inputs }
  // Later opsets take these as an input.
  return { ...node, attributes, inputs: [...inputs, { constant: listConstant(moved, 'int64', list as number[]) }] }
}

/** Quantizers pass codes through these, which only move values. */
const MOVES = /^(Gather|GatherElements|Transpose|Reshape|Squeeze|Unsqueeze|Flatten|Slice|Split|Expand)$/
/** And an activation's codes through these, which keep its scale. */
const PICKS = /^((Nhwc)?MaxPool|Resize|Pad|Relu|Clip|Tile|DepthToSpace|SpaceToDepth|ReduceM(ax|in))$/

/** Codes become the weight that they stand for, also where they are picked or moved first. An activation stays. */
function real(codes: Given, scales: Given, zeros: Given, layout: ScaleLayout = { axis: -1 }): Given {
  if (codes?.node && MOVES.test(codes.node.op)) codes.node.inputs[0] = real(codes.node.inputs[0], scales, zeros, layout)
  if (!codes?.constant || !isCodes(codes.constant)) return codes
  return { constant: dequantized(codes.constant, scales?.constant, zeros?.constant, layout) }
}

const isFromTable = (operand: Given): boolean =>
  operand?.node ? MOVES.test(operand.node.op) && isFromTable(operand.node.inputs[0]) : !!operand?.constant

/** The values for the codes at `port`, which `node` takes to have this coding. */
function decoded(node: PlainNode, port: number, taken: Coding, wiring: CodeWiring, layout?: ScaleLayout): Given {
  const codes = node.inputs[port]
  // The table is compared as its first reader takes it, so the others must agree with that one.
  if (codes?.node && isFromTable(codes)) codes.coding ??= taken
  wiring.reads(node, port, codes, taken)
  const values = real(codes, taken.scale, taken.zero, layout)
  return values && { ...values, coding: undefined }
}

/** A scale, with its zero point after it. */
const codingAt = ({ inputs }: PlainNode, at: number): Coding => ({ scale: inputs[at], zero: inputs[at + 1] })

function encoded(node: PlainNode, operand: Given, coding: Coding, wiring: CodeWiring): Given {
  wiring.makes(node, coding)
  return operand && { ...operand, clamped: coding, coding }
}

const factorsOf = (operand: GraphOperand): GraphOperand[] => operand.dynamic?.factors ?? [operand]

/** A bias in int32, whose scale is the product of two others. */
function integerBias(bias: Given, inputScale: Given, weightScale: Given): Given {
  const once = real(bias, inputScale, undefined)?.constant
  return once ? { constant: dequantized(once, weightScale?.constant, undefined, { axis: -1 }) } : bias
}

function plusBias(node: PlainNode, product: GraphOperand, bias: Given, attributes = {}): GraphOperand {
  if (!bias) return product
  product.node!.output += '_MatMul'
  return as({ ...node, order: node.order + 0.5 }, 'Add', [product, bias], attributes)
}

/** The dynamic quantizer splits a Gemm so. */
function gemm(node: PlainNode, a: Given, b: Given, bias: Given): GraphOperand {
  const { alpha, beta, transA, transB } = node.attributes
  const turned = transB && b?.constant?.dims.length === 2 ? { constant: transposed(b.constant) } : undefined
  const product = as(node, 'MatMul', [a, turned ?? b], { alpha, transA, transB: turned ? undefined : transB })
  return plusBias(node, product, bias, { beta })
}

function integer(node: PlainNode, op: string, wiring: CodeWiring): GraphOperand {
  const [inputs, zeros] = [node.inputs.slice(0, 2), node.inputs.slice(2)]
  const product = as({ ...node, integer: { zeros } }, op, inputs, node.attributes)
  wiring.multiplies(product.node!)
  return product
}

/** Each input comes with its scale and zero point, and so does the output. */
function qLinear(node: PlainNode, wiring: CodeWiring): Given {
  const op = node.op.slice('QLinear'.length)
  const { opset: _, channels_last: last, ...attributes } = node.attributes
  const start = op === 'Concat' ? 2 : op === 'Where' ? 1 : 0
  const inputs = op === 'Where' ? [node.inputs[0]] : []
  let at = start
  for (; at + 2 < node.inputs.length && (op !== 'Conv' || at < 6); at += 3)
    inputs.push(decoded(node, at, codingAt(node, at + 1), wiring, { axis: op === 'Conv' ? 0 : -1 }))
  if (op === 'Conv') inputs.push(integerBias(node.inputs[8], node.inputs[1], node.inputs[4]))
  const result = as(node, op, inputs, { ...attributes, channels_last: last || undefined })
  return encoded(node, result, codingAt(node, op === 'Concat' ? 0 : at), wiring)
}

const REWRITES: Record<string, Rewrite> = {
  Constant({ inputs, attributes, output }) {
    const [name = '', value] = Object.entries(attributes)[0] ?? []
    if (!/^value_(int|float)s?$/.test(name)) return inputs[0]
    return {
      constant: listConstant(output, name.includes('int') ? 'int64' : 'float32', [value ?? []].flat() as number[]),
    }
  },
  Identity: ({ inputs }) => inputs[0],
  // Codes that are cast are not the values that they stand for.
  Cast: ({ inputs: [input], attributes }) =>
    /^b?float\d\d$/.test(String(attributes.to)) && !input?.coding ? input : undefined,
  Transpose({ inputs: [matrix], attributes: { perm = [1, 0] } }) {
    const isTurn = matrix?.constant?.dims.length === 2 && String(perm) === '1,0'
    return isTurn ? { constant: transposed(matrix.constant!), coding: matrix.coding } : undefined
  },
  QuantizeLinear(node, wiring) {
    const [input] = node.inputs
    if (input?.constant) wiring.roundedLate.add(input.constant.name)
    return encoded(node, input, { ...codingAt(node, 1), axis: numberIn(node, 'axis', 1) }, wiring)
  },
  DequantizeLinear(node, wiring) {
    const axis = numberIn(node, 'axis', 1)
    return decoded(node, 0, { ...codingAt(node, 1), axis }, wiring, {
      axis,
      blockSize: numberIn(node, 'block_size', 0),
    })
  },

  MatMulInteger: (node, wiring) => integer(node, 'MatMul', wiring),
  ConvInteger: (node, wiring) => integer(node, 'Conv', wiring),
  Mul({ inputs, output }, wiring) {
    const [measured, other] = inputs[0]?.dynamic ? inputs : inputs.toReversed()
    if (measured?.dynamic && (other?.constant || other?.dynamic))
      return { dynamic: { name: output, factors: [...factorsOf(measured), ...factorsOf(other)] } }
    const [product, factor] = inputs[0]?.node?.integer ? inputs : inputs.toReversed()
    const { node } = product ?? {}
    if (!node?.integer || node.integer.factors) return undefined
    // An input that comes straight from a quantized table has a fixed scale too.
    const fixed = factor?.node?.op === 'Mul' && factor.node.inputs.every((one) => one?.constant) && factor.node.inputs
    if (!fixed && !factor?.dynamic) return undefined
    const factors = (node.integer.factors = fixed ? (fixed as GraphOperand[]) : factorsOf(factor!))
    node.inputs = node.inputs.map((input, at) => {
      // Measured scales may come in any order, so `multiplies` checks them together.
      const measuredScale = input?.coding?.scale?.dynamic && input.coding.scale
      const scale = measuredScale ?? (fixed ? fixed[at] : factors.findLast(({ constant }) => constant))
      return decoded(node, at, { scale, zero: node.integer!.zeros[at] }, wiring, { axis: node.op === 'Conv' ? 0 : -1 })
    })
    return product
  },
  // ConvInteger has no bias, so the quantizer reshapes it and adds it.
  Add({ inputs: [product, bias] }) {
    const conv = product?.node
    const isBias = bias?.node?.op === 'Reshape' && bias.node.output.endsWith('_bias_reshape_output')
    if (conv?.op !== 'Conv' || !conv.integer || !isBias) return undefined
    conv.inputs.push(bias.node!.inputs[0])
    return product
  },

  Gemm: (node) => gemm(node, node.inputs[0], node.inputs[1], node.inputs[2]),
  QGemm(node, wiring) {
    const [, aScale, , , scales, , bias, outputScale] = node.inputs
    const a = decoded(node, 0, codingAt(node, 1), wiring)
    const weight = decoded(node, 3, codingAt(node, 4), wiring, { axis: node.attributes.transB ? 0 : 1 })
    const result = gemm(node, a, weight, integerBias(bias, aScale, scales))
    return outputScale ? encoded(node, result, codingAt(node, 7), wiring) : result
  },
  DynamicQuantizeMatMul(node) {
    const [a, b, scales, zeros, bias] = node.inputs
    return plusBias(node, as(node, 'MatMul', [a, real(b, scales, zeros)]), bias)
  },
  MatMulIntegerToFloat(node, wiring) {
    const inputs = [0, 1].map((at) =>
      decoded(node, at, { scale: node.inputs[2 + at], zero: node.inputs[4 + at] }, wiring),
    )
    return plusBias(node, as(node, 'MatMul', inputs), node.inputs[6])
  },
  MatMulNBits(node) {
    const [a, codes, scales, zeros, groups, bias] = node.inputs
    if (!codes?.constant || !scales?.constant) return undefined
    const [K, N] = [numberIn(node, 'K', 0), numberIn(node, 'N', 0)]
    const layout = { K, N, bits: numberIn(node, 'bits', 4), blockSize: numberIn(node, 'block_size', K) }
    const weight = fromNBits([codes.constant, scales.constant, zeros?.constant], layout)
    const constant = groups ? { ...weight, type: `${weight.type} with g_idx`, read: undefined } : weight
    return plusBias(node, as(node, 'MatMul', [a, { constant }]), bias)
  },
  MatMulBnb4(node) {
    const [a, codes] = node.inputs
    const dims = [numberIn(node, 'K', 0), numberIn(node, 'N', 0)]
    return as(node, 'MatMul', [a, { constant: { name: codes?.constant?.name ?? '', type: 'bnb4', dims } }])
  },
  GatherBlockQuantized(node) {
    const [codes, indices, scales, zeros] = node.inputs
    if (!codes?.constant || !scales?.constant) return undefined
    const layout = { axis: numberIn(node, 'quantize_axis', 1), blockSize: numberIn(node, 'block_size', 128) }
    const bits = numberIn(node, 'bits', 4)
    const [rows = 0, bytes = 0] = codes.constant.dims
    // In uint8 the codes are packed as MatMulNBits packs them.
    const packed = { K: (bytes * 8) / bits, N: rows, bits, blockSize: layout.blockSize }
    const table =
      codes.constant.type === 'uint8'
        ? { constant: transposed(fromNBits([codes.constant, scales.constant, zeros?.constant], packed)) }
        : real(codes, scales, zeros, layout)
    return as(node, 'Gather', [table, indices], { axis: node.attributes.gather_axis })
  },
}
