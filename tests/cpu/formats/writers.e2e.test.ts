import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import ort from 'onnxruntime-node'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { readGguf } from '../../../src/formats/gguf/read.ts'
import { writeGguf } from '../../../src/formats/gguf/write.ts'
import { readTensorBytes } from '../../../src/formats/model/bytes.ts'
import { encodeOnnx } from '../../../src/formats/onnx/write.ts'
import { solidPng } from '../../../src/formats/solid-png.ts'
import { scratch } from '../../support/project.ts'

test('a GGUF keeps metadata of every type, and tensors at its alignment', async () => {
  const values = {
    u8: 255,
    i8: -128,
    u16: 65_535,
    i16: -2,
    u32: 2 ** 32 - 1,
    i32: -3,
    f32: 0.5,
    bool: true,
    string: 'naïve 日本',
    u64: 2n ** 63n,
    i64: -4n,
    f64: 0.1,
  }
  const entries = Object.entries(values).flatMap(([type, value]) => [
    [type, [type, value]],
    [`${type}.list`, [type, [value, value]]],
  ])
  const path = join(scratch(), 'all.gguf')
  await writeGguf(path, { ...Object.fromEntries(entries), 'general.alignment': ['u32', 64] }, [
    { name: 'given', type: 24, dims: [3], bytes: Uint8Array.of(1, 2, 3) },
    { name: 'lazy', type: 24, dims: [1, 2], bytes: { length: 2, read: async () => Uint8Array.of(4, 5) } },
  ])

  const { metadata, tensors } = await readGguf(path)
  for (const [type, value] of Object.entries(values)) expect(metadata.get(type)).toBe(value)
  expect(tensors.map(({ name, dims, offset }) => [name, dims, offset % 64])).toEqual([
    ['given', [3], 0],
    ['lazy', [2, 1], 0],
  ])
  expect([...(await readTensorBytes(tensors[1]))]).toEqual([4, 5])
})

test('a tensor of another length than it stated leaves no file', async () => {
  const folder = scratch()
  const short = { name: 'short', type: 24, dims: [4], bytes: { length: 4, read: () => Uint8Array.of(1) } }
  await expect(writeGguf(join(folder, 'a.gguf'), {}, [short])).rejects.toThrow('short has 1 bytes, not 4')
  expect(readdirSync(folder)).toEqual([])
})

test('ONNX Runtime runs a written graph, with each kind of attribute', async () => {
  const bytes = await encodeOnnx({
    inputs: [{ name: 'x', type: 'float32', dims: ['rows', 2] }],
    outputs: [{ name: 'y', type: 'float32', dims: ['rows'] }],
    weights: { scale: { data: Float32Array.of(1, 10), dims: [2] } },
    nodes: [
      { op: 'Mul', inputs: ['x', 'scale'], outputs: ['scaled'] },
      { op: 'LeakyRelu', inputs: ['scaled'], outputs: ['bent'], attributes: { alpha: { float: 0.5 } } },
      { op: 'ReduceMean', inputs: ['bent'], outputs: ['y'], attributes: { axes: [-1], keepdims: 0 } },
    ],
  })
  const session = await ort.InferenceSession.create(bytes, { intraOpNumThreads: 1 })
  const { y } = await session.run({ x: new ort.Tensor('float32', [2, 1, -4, 2], [2, 2]) })
  expect([...y.data]).toEqual([6, 9])
})

test('a solid PNG decodes to its colour', async () => {
  const { data, info } = await sharp(solidPng(3, 2, [250, 10, 0]))
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true })
  expect([info.width, info.height]).toEqual([3, 2])
  expect([...data]).toEqual(Array.from({ length: 6 }, () => [250, 10, 0]).flat())
})
