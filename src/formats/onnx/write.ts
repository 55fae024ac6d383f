import type { Writer } from 'protobufjs/minimal.js'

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
const ELEMENT_TYPES = { float32: 1, int32: 6, int64: 7, float16: 10 }
const ATTRIBUTE_TYPES = { float: 1, int: 2, ints: 7 }

/** A message's fields, by their numbers in onnx.proto. A number is an integer, and a list is a nested message. */
type Field = readonly [id: number, value: number | string | Uint8Array | { float: number } | Message]
type Message = readonly Field[]

const repeated = <T>(id: number, items: readonly T[], encode: (item: T) => Field[1]): Field[] =>
  items.map((item) => [id, encode(item)])

function valueInfo({ name, type, dims }: OnnxValue): Message {
  const shape = repeated(1, dims, (size) => [[typeof size === 'number' ? 1 : 2, size]])
  const tensorType: Message = [
    [1, ELEMENT_TYPES[type]],
    [2, shape],
  ]
  return [
    [1, name],
    [2, [[1, tensorType]]],
  ]
}

function elementType(data: OnnxWeight['data']): OnnxValue['type'] {
  if (data instanceof Float32Array) return 'float32'
  if (data instanceof Uint16Array) return 'float16'
  return data instanceof Int32Array ? 'int32' : 'int64'
}

function initializer([name, { data, dims }]: [string, OnnxWeight]): Message {
  const raw = new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
  return [...repeated(1, dims, Number), [2, ELEMENT_TYPES[elementType(data)]], [8, name], [9, raw]]
}

function attribute([name, value]: [string, NonNullable<OnnxNode['attributes']>[string]]): Message {
  if (typeof value === 'number')
    return [
      [1, name],
      [3, value],
      [20, ATTRIBUTE_TYPES.int],
    ]
  if ('float' in value)
    return [
      [1, name],
      [2, value],
      [20, ATTRIBUTE_TYPES.float],
    ]
  return [[1, name], ...repeated(8, value, Number), [20, ATTRIBUTE_TYPES.ints]]
}

function node({ op, inputs, outputs, attributes = {} }: OnnxNode): Message {
  return [
    ...repeated(1, inputs, String),
    ...repeated(2, outputs, String),
    [3, `${op}:${outputs.join(',')}`],
    [4, op],
    ...repeated(5, Object.entries(attributes), attribute),
  ]
}

function write(writer: Writer, message: Message): Writer {
  for (const [id, value] of message) {
    const tag = (wireType: number): Writer => writer.uint32((id << 3) | wireType)
    if (typeof value === 'number') tag(0).int64(value)
    else if (typeof value === 'string') tag(2).string(value)
    else if (value instanceof Uint8Array) tag(2).bytes(value)
    else if ('float' in value) tag(5).float(value.float)
    else write(tag(2).fork(), value).ldelim()
  }
  return writer
}

/** The bytes of an `.onnx` file that holds this graph. */
export async function encodeOnnx({ inputs, outputs, weights = {}, nodes }: OnnxGraph): Promise<Uint8Array> {
  const { default: protobuf } = await import('protobufjs/minimal.js')
  const graph: Message = [
    ...repeated(1, nodes, node),
    [2, 'graph'],
    ...repeated(5, Object.entries(weights), initializer),
    ...repeated(11, inputs, valueInfo),
    ...repeated(12, outputs, valueInfo),
  ]
  const model: Message = [
    [1, IR_VERSION],
    [2, 'vitest-model-gates'],
    [7, graph],
    [8, [[2, OPSET]]],
  ]
  return write(protobuf.Writer.create(), model).finish()
}
