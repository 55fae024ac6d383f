import { ABSENT } from '../difference.ts'
import type { GraphConstant } from './constants.ts'

export interface PlainNode {
  name: string
  op: string
  /** The name of its first output. */
  output: string
  /** The names of its other outputs. */
  moreOutputs: string[]
  attributes: Record<string, unknown>
  inputs: (GraphOperand | undefined)[]
  order: number
  /** Of a node that works on integers: its zero points. Its scales are the factors of a later Mul. */
  integer?: { zeros: (GraphOperand | undefined)[]; factors?: GraphOperand[] }
}

/** It has one of these: a constant, a node's output, a graph's input, or what DynamicQuantizeLinear measures. */
export interface GraphOperand {
  constant?: GraphConstant | undefined
  node?: PlainNode
  port?: number
  input?: string
  /** With its factors, once it has been multiplied by other scales. */
  dynamic?: { name: string; factors?: GraphOperand[] }
  /** The graph holds it as codes, which were made so. */
  coding?: Coding | undefined
  /** It has passed through QuantizeLinear, or an operator that ends in one, with this coding. */
  clamped?: Coding
}

export interface Coding {
  scale: GraphOperand | undefined
  zero: GraphOperand | undefined
  axis?: number
}

export function showOperand(operand: GraphOperand | undefined): string {
  if (operand?.node) return labelOf(operand.node) + (operand.port ? `, output ${operand.port}` : '')
  return operand?.constant?.name ?? operand?.input ?? operand?.dynamic?.name ?? ABSENT
}

/** What messages call a node. Exporters may name only its output. */
export const labelOf = ({ name, output }: PlainNode): string => name || output

/** Without what ONNX Runtime's quantizers append. */
export const baseName = (name: string): string => name.replace(/(_MatMul|_Add)?(_quant(ized)?|_(matmul_)?Q\d)?$/, '')
