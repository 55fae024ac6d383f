import { transposed } from '../weight.ts'
import { dequantised, fromNBits, isCodes, listConstant, type ScaleLayout } from './constants.ts'
import type { GraphOperand, PlainNode } from './plain-node.ts'

type Given = GraphOperand | undefined
/** Nothing, where the node stays as it is. */
type Rewrite = (node: PlainNode) => Given

/** What each output of a node would be without quantisation: that of a plain operator, or what the node was given. */
export function unquantise(node: PlainNode): (port: number) => GraphOperand {
  if (node.op === 'DynamicQuantizeLinear') return (port) => (port === 0 && node.inputs[0]) || { dynamic: {} }
  const rewrite = Object.hasOwn(REWRITES, node.op) ? REWRITES[node.op] : node.op.startsWith('QLinear') && qLinear
  const first = rewrite && rewrite(node)
  if (first) return () => first
  const kept = tidy(node)
  return (port) => ({ node: kept, port })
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

/** Quantisers pass codes through these, which only move values. */
const MOVES = /^(Gather|GatherElements|Transpose|Reshape|Squeeze|Unsqueeze|Flatten|Slice|Split|Expand)$/

/** Codes become the weight that they stand for, also where they are picked or moved first. An activation stays. */
function real(codes: Given, scales: Given, zeros: Given, layout: ScaleLayout = { axis: -1 }): Given {
  if (codes?.node && MOVES.test(codes.node.op)) codes.node.inputs[0] = real(codes.node.inputs[0], scales, zeros, layout)
  if (!codes?.constant || !isCodes(codes.constant)) return codes
  return { constant: dequantised(codes.constant, scales?.constant, zeros?.constant, layout) }
}

const clamped = (operand: Given): Given => operand && { ...operand, clamped: true }

/** A bias in int32, whose scale is the product of two others. */
function integerBias(bias: Given, inputScale: Given, weightScale: Given): Given {
  const once = real(bias, inputScale, undefined)?.constant
  return once ? { constant: dequantised(once, weightScale?.constant, undefined, { axis: -1 }) } : bias
}

function plusBias(node: PlainNode, product: GraphOperand, bias: Given, attributes = {}): GraphOperand {
  if (!bias) return product
  product.node!.output += '_MatMul'
  return as({ ...node, order: node.order + 0.5 }, 'Add', [product, bias], attributes)
}

/** The dynamic quantiser splits a Gemm so. */
function gemm(node: PlainNode, a: Given, b: Given, bias: Given): GraphOperand {
  const { alpha, beta, transA, transB } = node.attributes
  const turned = transB && b?.constant?.dims.length === 2 ? { constant: transposed(b.constant) } : undefined
  const product = as(node, 'MatMul', [a, turned ?? b], { alpha, transA, transB: turned ? undefined : transB })
  return plusBias(node, product, bias, { beta })
}

function integer(node: PlainNode, op: string): GraphOperand {
  return as({ ...node, integer: { zeros: node.inputs.slice(2) } }, op, node.inputs.slice(0, 2), node.attributes)
}

/** Each input comes with its scale and zero point, and so does the output. */
function qLinear(node: PlainNode): Given {
  const op = node.op.slice('QLinear'.length)
  const { opset: _, channels_last: last, ...attributes } = node.attributes
  const start = op === 'Concat' ? 2 : op === 'Where' ? 1 : 0
  const inputs = op === 'Where' ? [node.inputs[0]] : []
  for (let at = start; at + 2 < node.inputs.length && (op !== 'Conv' || at < 6); at += 3) {
    const [codes, scales, zeros] = node.inputs.slice(at, at + 3)
    inputs.push(real(codes, scales, zeros, { axis: op === 'Conv' ? 0 : -1 }))
  }
  if (op === 'Conv') inputs.push(integerBias(node.inputs[8], node.inputs[1], node.inputs[4]))
  return clamped(as(node, op, inputs, { ...attributes, channels_last: last || undefined }))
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
  Cast: ({ inputs, attributes }) => (/^b?float\d\d$/.test(String(attributes.to)) ? inputs[0] : undefined),
  Transpose({ inputs: [matrix], attributes: { perm = [1, 0] } }) {
    const isTurn = matrix?.constant?.dims.length === 2 && String(perm) === '1,0'
    return isTurn ? { constant: transposed(matrix.constant!) } : undefined
  },
  QuantizeLinear: ({ inputs }) => clamped(inputs[0]),
  DequantizeLinear(node) {
    const [codes, scales, zeros] = node.inputs
    return real(codes, scales, zeros, { axis: numberIn(node, 'axis', 1), blockSize: numberIn(node, 'block_size', 0) })
  },

  MatMulInteger: (node) => integer(node, 'MatMul'),
  ConvInteger: (node) => integer(node, 'Conv'),
  Mul({ inputs }) {
    const [measured, other] = inputs[0]?.dynamic ? inputs : inputs.toReversed()
    if (measured?.dynamic && (other?.constant || other?.dynamic)) return { dynamic: { scales: other.constant } }
    const [product, factor] = inputs[0]?.node?.integer ? inputs : inputs.toReversed()
    const { node } = product ?? {}
    if (!node?.integer || node.integer.isScaled) return undefined
    // An input that comes straight from a quantised table has a fixed scale too.
    const fixed = factor?.node?.op === 'Mul' && factor.node.inputs.every((one) => one?.constant) && factor.node.inputs
    if (!fixed && !factor?.dynamic) return undefined
    node.integer.isScaled = true
    node.inputs = node.inputs.map((input, at) => {
      const scales = fixed ? fixed[at] : input?.constant && { constant: factor!.dynamic!.scales }
      return scales ? real(input, scales, node.integer!.zeros[at], { axis: node.op === 'Conv' ? 0 : -1 }) : input
    })
    return product
  },
  // ConvInteger has no bias, so the quantiser reshapes it and adds it.
  Add({ inputs: [product, bias] }) {
    const conv = product?.node
    const isBias = bias?.node?.op === 'Reshape' && bias.node.output.endsWith('_bias_reshape_output')
    if (conv?.op !== 'Conv' || !conv.integer || !isBias) return undefined
    conv.inputs.push(bias.node!.inputs[0])
    return product
  },

  Gemm: (node) => gemm(node, node.inputs[0], node.inputs[1], node.inputs[2]),
  QGemm(node) {
    const [a, aScale, , b, scales, zeros, bias] = node.inputs
    const weight = real(b, scales, zeros, { axis: node.attributes.transB ? 0 : 1 })
    return clamped(gemm(node, a, weight, integerBias(bias, aScale, scales)))
  },
  DynamicQuantizeMatMul(node) {
    const [a, b, scales, zeros, bias] = node.inputs
    return plusBias(node, as(node, 'MatMul', [a, real(b, scales, zeros)]), bias)
  },
  MatMulIntegerToFloat(node) {
    const [a, b, , scales, , zeros, bias] = node.inputs
    return plusBias(node, as(node, 'MatMul', [a, real(b, scales, zeros)]), bias)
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
