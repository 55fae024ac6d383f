import { join } from 'node:path'
import { expect } from 'vitest'
import { halfToFloat, tensorNumbers } from '../../../../src/base/tensor.ts'
import type { OnnxValue } from '../../../../src/formats/onnx/write.ts'
import { onnx, readTensors, test } from '../../../../src/index.ts'
import { onnxFile } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'

const identity = async (type: OnnxValue['type'], dims: OnnxValue['dims'] = ['n']) =>
  onnx({
    model: await onnxFile({
      inputs: [{ name: 'x', type, dims }],
      outputs: [{ name: 'y', type, dims }],
      nodes: [{ op: 'Identity', inputs: ['x'], outputs: ['y'] }],
    }),
  })
const row = (data: any, type?: string) => ({ x: { data, dims: [data.length], type } })

test('inputPorts says what run takes, and another shape is refused', async ({ model }) => {
  const { inputPorts, run } = await model(await identity('int64', ['batch', '', 2]))
  expect(inputPorts).toEqual([{ name: 'x', type: 'int64', shape: ['batch', 'axis_1', 2] }])
  await expect(run!(row([1, 2]))).rejects.toThrow('input x is [2], and the model takes [batch, axis_1, 2]')
  await expect(run!({ x: { data: [1], dims: [1, 1, 2] } })).rejects.toThrow('1 values, which do not fill [1, 1, 2]')
})

test.for(['float16', 'float32', 'int32', 'int64'] as const)(
  'a %s input takes what readTensors gives, and what run gave',
  async (type, { model }) => {
    const { run } = await model(await identity(type))
    for (const x of [
      [1, -2, 2048],
      { data: [1, -2, 2048], dtype: 'float16' },
      { data: [1, -2, 2048], dtype: 'int64' },
    ]) {
      const feeds = await readTensors(join(scratch({ 'feeds.json': JSON.stringify({ x }) }), 'feeds.json'))
      const { y } = await run!(feeds as any)
      expect([y.type, ...tensorNumbers(y)]).toEqual([type, 1, -2, 2048])
      expect((await run!({ x: y })).y).toEqual(y)
    }
    expect((await run!(row([]))).y.dims).toEqual([0])
  },
)

test('every float16 survives, and a number between two goes to the nearer, or else the even one', async ({ model }) => {
  const { run } = await model(await identity('float16'))
  const patternsOf = async (data: any) => Array.from((await run!(row(data))).y.data as Uint16Array).join()
  const finite = Array.from({ length: 0x7bff }, (_, bits) => bits)
  const between = (share: number) =>
    finite.map((bits) => (1 - share) * halfToFloat(bits) + share * halfToFloat(bits + 1))
  expect(await patternsOf(Uint16Array.from(finite))).toBe(finite.join())
  expect(await patternsOf(between(0).map((value) => -value))).toBe(finite.map((bits) => bits | 0x8000).join())
  expect(await patternsOf(between(0.499))).toBe(finite.join())
  expect(await patternsOf(between(0.5))).toBe(finite.map((bits) => bits + (bits % 2)).join())
  expect(await patternsOf(between(1 - 2 ** -40))).toBe(finite.map((bits) => bits + 1).join())
  expect(await patternsOf([Infinity, NaN])).toBe([0x7c00, 0x7e00].join())
})

test.for([
  ['int64', row([1, 1.5]), 'is int64, which cannot hold the 1.5 at index 1'],
  ['int64', row([2 ** 53]), 'cannot hold the 9007199254740992'],
  ['int64', row(BigUint64Array.of(2n ** 63n)), 'cannot hold the 9223372036854775808'],
  ['int32', row([2 ** 31]), 'is int32, which cannot hold the 2147483648'],
  ['int32', row([NaN]), 'cannot hold the NaN'],
  ['float16', row([70_000]), 'is float16, which cannot hold the 70000'],
  ['float16', row(BigInt64Array.of(2049n), 'int64'), 'cannot hold the 2049'],
  ['float32', row(Int32Array.of(2 ** 24 + 1)), 'cannot hold the 16777217'],
  ['float32', row(['1']), 'at index 0, which is not a number'],
] as const)('a value that %s would change is refused (%#)', async ([type, feeds, message], { model }) => {
  const { run } = await model(await identity(type))
  await expect(run!(feeds)).rejects.toThrow(message)
})
