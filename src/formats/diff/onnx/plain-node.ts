import type { Weight } from '../weight.ts'
import type { GraphConstant } from './constants.ts'

export interface PlainNode {
  name: string
  op: string
  /** The name of its first output. */
  output: string
  attributes: Record<string, unknown>
  inputs: (GraphOperand | undefined)[]
  order: number
  /** Of a node that works on integers: its zero points. Its scales come in a later Mul. */
  integer?: { zeros: (GraphOperand | undefined)[]; isScaled?: true }
}

/** It has one of these: a constant, a node's output, a graph's input, or what DynamicQuantizeLinear measures. */
export interface GraphOperand {
  constant?: GraphConstant | undefined
  node?: PlainNode
  port?: number
  input?: string
  /** With the weight's scales, once it has been multiplied by them. */
  dynamic?: { scales?: Weight | undefined }
  /** It has passed through QuantizeLinear, or an operator that ends in one. */
  clamped?: true
}

/** What messages call a node. Exporters may name only its output. */
export const labelOf = ({ name, output }: PlainNode): string => name || output
