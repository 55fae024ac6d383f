import { onnxCodec } from './codec.ts'
import { ATTRIBUTE_TYPES, type AttributeProto, type ValueInfoProto } from './schema.ts'
import { typeId } from './tensors.ts'

export interface OnnxValue {
  name: string
  type: 'float32' | 'float16' | 'int32' | 'int64'
  /** A string names an axis whose size is free. */
  dims: readonly (number | string)[]
}

export interface OnnxNode {
  op: string
  inputs: readonly string[]
  outputs: readonly string[]
  /** A number is an integer attribute. Write a float as `{ float: 0.5 }`. */
  attributes?: Readonly<Record<string, number | readonly number[] | { float: number }>>
}

export interface OnnxGraph {
  inputs: readonly OnnxValue[]
  outputs: readonly OnnxValue[]
  /** A `Uint16Array` holds float16 bit patterns. */
  weights?: Readonly<Record<string, OnnxWeight>>
  /** In the order in which they run. Operators are those of opset 17. */
  nodes: readonly OnnxNode[]
}

export interface OnnxWeight {
  data: Float32Array | Uint16Array | Int32Array | BigInt64Array
  dims: readonly number[]
}

const IR_VERSION = 8
const OPSET = 17

/** With no `dims`, any shape. */
export function valueInfo({
  name,
  type,
  dims,
}: {
  name: string
  type: string
  dims?: OnnxValue['dims']
}): ValueInfoProto {
  const dim = dims?.map((size) => (typeof size === 'number' ? { dimValue: size } : { dimParam: size }))
  return { name, type: { tensorType: { elemType: typeId(type), shape: dim && { dim } } }, metadataProps: [] }
}

function elementType(data: OnnxWeight['data']): OnnxValue['type'] {
  if (data instanceof Float32Array) return 'float32'
  if (data instanceof Uint16Array) return 'float16'
  return data instanceof Int32Array ? 'int32' : 'int64'
}

function initializer([name, { data, dims }]: [string, OnnxWeight]): object {
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
  return { dims, dataType: typeId(elementType(data)), name, rawData }
}

function attribute([name, value]: [string, NonNullable<OnnxNode['attributes']>[string]]): Partial<AttributeProto> {
  if (typeof value === 'number') return { name, i: value, type: ATTRIBUTE_TYPES.INT }
  if ('float' in value) return { name, f: value.float, type: ATTRIBUTE_TYPES.FLOAT }
  return { name, ints: [...value], type: ATTRIBUTE_TYPES.INTS }
}

function node({ op, inputs, outputs, attributes = {} }: OnnxNode): object {
  const name = `${op}:${outputs.join(',')}`
  return { input: inputs, output: outputs, name, opType: op, attribute: Object.entries(attributes).map(attribute) }
}

/** The bytes of an `.onnx` file that holds this graph. */
export async function encodeOnnx({ inputs, outputs, weights = {}, nodes }: OnnxGraph): Promise<Uint8Array> {
  const graph = {
    node: nodes.map(node),
    name: 'graph',
    initializer: Object.entries(weights).map(initializer),
    input: inputs.map(valueInfo),
    output: outputs.map(valueInfo),
  }
  const model = { irVersion: IR_VERSION, producerName: 'vitest-model-gates', graph, opsetImport: [{ version: OPSET }] }
  return (await onnxCodec()).encode('ModelProto', model)
}
