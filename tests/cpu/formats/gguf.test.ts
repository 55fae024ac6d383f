import { existsSync, truncateSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { readModel, readTensorBytes, runCompression } from '../../../src/core.ts'
import { GGML_TYPES } from '../../../src/formats/gguf/types.ts'
import { ROOT, scratch } from '../../support/project.ts'
import { counting, gguf, readFiles } from './model-files.ts'

const read = (options) => readFiles({ 'a.gguf': Buffer.isBuffer(options) ? options : gguf(options) })

test.for([
  { version: 2, big: false, alignment: 32 },
  { version: 3, big: false, alignment: 1 },
  { version: 3, big: true, alignment: 24 },
  { version: 3, big: false, alignment: 4096 },
])('reads %o', async (options) => {
  const keys = [
    ['name', 8, ({ text }) => text('größe')],
    ['negative', 3, ({ u16 }) => u16(-2)],
    ['large', 10, ({ u64 }) => u64(2n ** 63n + 1n)],
    ['nested', 9, ({ u32, u64 }) => [u32(9), u64(1), u32(6), u64(2), u32(0x3fc00000), u32(0)]],
  ]
  const tensors = [
    { name: 'late', dims: [32], type: 2, offset: 96 },
    { name: 'early', dims: [3, 2], type: 1 },
    { name: 'scalar', dims: [], offset: 12 },
  ]
  const model = await read({ ...options, keys, tensors, data: 114 })
  expect(model).toMatchObject({ format: 'gguf', byteOrder: options.big ? 'big' : 'little' })
  expect(Object.fromEntries(model.metadata)).toMatchObject({
    name: 'größe',
    negative: -2,
    large: 2n ** 63n + 1n,
    nested: [[1.5, 0]],
  })
  expect(model.tensors).toMatchObject([
    { name: 'early', type: 'F16', dims: [2, 3] },
    { name: 'scalar', byteLength: 4 },
    { type: 'Q4_0' },
  ])
  expect(await readTensorBytes(model.tensors[2])).toEqual(counting(18, 96))
})

test('sizes every ggml type', async () => {
  const tensors = GGML_TYPES.map(({ id }, index) => ({ name: `t${id}`, type: id, dims: [256], offset: index * 2048 }))
  const model = await read({ tensors, data: tensors.length * 2048 })
  expect(model.tensors).toHaveLength(36)
  const sizes = Object.fromEntries(model.tensors.map(({ type, byteLength }) => [type, byteLength]))
  expect(sizes).toMatchObject({ F64: 2048, Q8_1: 288, Q6_K: 210, IQ1_M: 56, MXFP4: 136, NVFP4: 144, Q1_0: 36 })
  expect(sizes.F8_E4M3).toBe(256)
})

test('an unknown type is opaque bytes up to the next tensor, and can be gated', async () => {
  const tensors = [
    { name: 'a', dims: [7], type: 133 },
    { name: 'b', dims: [8], offset: 64 },
    { name: 'c', dims: [5], type: 4, offset: 96 },
  ]
  const model = await read({ tensors, data: 110 })
  expect(model.tensors).toMatchObject([
    { type: 'TYPE_133', byteLength: 64 },
    { byteLength: 32 },
    { type: 'TYPE_4', byteLength: 14 },
  ])
  const result = await runCompression({ model: model.files[0].path, codecs: ['planes'], maxFrameBytes: 50 })
  expect(result).toMatchObject({ pass: true, input_bytes: 110, n_blocks: 8 })
})

test('reads a header that is longer than its window, in a file that ends with it', async () => {
  const words = Array.from({ length: 30_000 }, (_, index) => `word ${index}`)
  const model = await read({
    keys: [['words', 9, ({ u32, u64, text }) => [u32(8), u64(words.length), words.map(text)]]],
  })
  expect(model.metadata.get('words')).toEqual(words)
})

test('reads by position in a sparse file of 100 GB', async ({ skip }) => {
  skip(process.platform === 'win32', 'files are not sparse by default on Windows')
  const path = join(scratch(), 'huge.gguf')
  const start = gguf({ tensors: [{ dims: [25e9] }], data: 1 })
  writeFileSync(path, start)
  truncateSync(path, start.length - 1 + 100e9)
  const file = await open(path, 'r+')
  await file.write(counting(4, 9), 0, 4, start.length - 1 + 100e9 - 4).finally(() => file.close())

  const [tensor] = (await readModel(path)).tensors
  expect(await readTensorBytes(tensor, { start: 100e9 - 4 })).toEqual(counting(4, 9))
  await expect(readTensorBytes(tensor, { end: 100e9 + 1 })).rejects.toThrow('has 100,000,000,000 bytes')
  truncateSync(path, 1000)
  await expect(readTensorBytes(tensor, { end: 2000 })).rejects.toThrow('cut short at byte 1,000')
})

const nested =
  (depth) =>
  ({ u32, u64 }) =>
    Array.from({ length: depth }, () => [u32(9), u64(1)])

test.for([
  [Buffer.alloc(0), 'it is empty'],
  [Buffer.from('version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n'), 'Git LFS pointer'],
  [Buffer.from('<!DOCTYPE html><title>model.gguf</title>'), 'a web page'],
  [Buffer.from('lmgg and more'), 'does not start with "GGUF"'],
  [Buffer.from('GGUF\x03\0'), 'it ends inside its header'],
  [{ version: 1 }, 'GGUF version 1, and only 2 and 3'],
  [{ version: 4, big: true }, 'GGUF version 4'],
  [{ counts: [2n ** 60n] }, 'it claims 1,152,921,504,606,846,976 tensors'],
  [{ counts: [0, 70_000], data: 1e6 }, '70,000 keys at byte 16, and the limit is 65,536'],
  [{ keys: [['a', 8, ({ u64 }) => u64(2 ** 40)]] }, '1,099,511,627,776 bytes of text'],
  [{ keys: [['a', 9, ({ u32, u64 }) => [u32(0), u64(2 ** 32)]]] }, '4,294,967,296 array items'],
  [{ keys: [['a', 9, nested(20)]] }, 'nests arrays more than 8 deep'],
  [{ keys: [['a\n', 13, ({ u32 }) => u32(0)]] }, 'key "a\\n" has the unknown value type 13'],
  [{ keys: [1, 2].map((value) => ['a', 4, ({ u32 }) => u32(value)]) }, 'key "a" is repeated, with another value'],
  [{ alignment: 0 }, 'general.alignment is 0'],
  [{ tensors: [{ dims: [1, 1, 1, 1, 1] }] }, 'has 5 dimensions'],
  [{ tensors: [{ dims: [2 ** 32, 2 ** 32] }] }, 'the impossible shape 4294967296 x 4294967296'],
  [{ tensors: [{ dims: [1], offset: -1 }] }, 'the impossible offset'],
  [{ tensors: [{ dims: [100], type: 12 }] }, 'has rows of 100, and a Q4_K block holds 256'],
  [{ tensors: [{ dims: [8] }], data: 31 }, 'it is cut short: tensor "t" ends at byte 96, and the file has 95'],
  [{ tensors: [{ dims: [8], type: 99, offset: 32 }], data: 32 }, 'it is cut short'],
  [{ tensors: [{ dims: [9] }, { name: 'u', dims: [1], offset: 32 }], data: 64 }, 'tensor "u" overlaps tensor "t"'],
  [{ tensors: [{ dims: [1] }, { dims: [1], offset: 32 }], data: 64 }, 'tensor "t" is repeated'],
])('refuses a bad file: %#', async ([file, cause]) => {
  await expect(read(file)).rejects.toMatchObject({ name: 'GateInputError', message: expect.stringContaining(cause) })
})

describe('a split set', () => {
  const part = (no, { name = `t${no}`, total = 2, big = false } = {}) =>
    gguf({
      big,
      keys: [
        ['split.no', 2, ({ u16 }) => u16(no)],
        ['split.count', 2, ({ u16 }) => u16(2)],
        ['split.tensors.count', 5, ({ u32 }) => u32(total)],
      ],
      tensors: [{ name, dims: [2] }],
      data: 8,
    })
  const [FIRST, SECOND] = ['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf']

  test('is read whole from any part', async () => {
    const model = await readFiles({ [SECOND]: part(1), [FIRST]: part(0) })
    expect(model.tensors.map(({ name, path }) => [name, path.slice(-FIRST.length)])).toEqual([
      ['t0', FIRST],
      ['t1', SECOND],
    ])
    const result = await runCompression({ model: model.files[1].path, codecs: ['planes'], wholeFile: true })
    expect(result).toMatchObject({ pass: true, input_bytes: part(0).length + part(1).length })
  })

  test.for([
    [{ [FIRST]: part(0) }, `${SECOND}: no such file`],
    [{ 'renamed.gguf': part(0) }, 'it is one of 2 parts'],
    [{ [FIRST]: part(0), [SECOND]: part(0) }, 'split.no is 0, not 1'],
    [{ [FIRST]: part(0), [SECOND]: part(1, { big: true }) }, 'its byte order'],
    [{ [FIRST]: part(0), [SECOND]: part(1, { name: 't0' }) }, 'tensor "t0" is repeated'],
    [{ [FIRST]: part(0, { total: 3 }), [SECOND]: part(1) }, 'hold 2 tensors, and split.tensors.count is 3'],
  ])('is refused when it is not whole: %#', async ([files, cause]) => {
    await expect(readFiles(files)).rejects.toThrow(cause)
  })
})

test("reads other projects' files", async ({ skip }) => {
  const folder = join(ROOT, '..', 'shared', 'formats', 'gguf')
  skip(!existsSync(folder), 'the public test files are not beside this clone')
  for (const [name, getter] of [
    ['test-le-v3.gguf', 'readFloatLE'],
    ['test-be-v3.gguf', 'readFloatBE'],
  ]) {
    const { metadata, tensors } = await readModel(join(folder, name))
    expect(Object.fromEntries(metadata)).toMatchObject({ answer: 42, answer_in_float: 42, 'general.alignment': 64 })
    expect(tensors.map(({ dims }) => dims)).toEqual([[32], [64], [96]])
    for (const [index, tensor] of tensors.entries()) {
      const bytes = Buffer.from(await readTensorBytes(tensor))
      expect([bytes[getter](0), bytes[getter](bytes.length - 4)]).toEqual([100 + index, 100 + index])
    }
  }

  const { metadata, tensors, files } = await readModel(join(folder, 'dummy-00001-of-00002.gguf'))
  expect([files.length, tensors.length]).toEqual([2, 10])
  expect(metadata.get('some.parameter.uint64')).toBe(0x123456789abcdef0n)
  expect(metadata.get('some.parameter.arr.str')).toEqual(['hello', 'world', '!'])
  for (const [index, tensor] of tensors.entries()) {
    expect(new Set(new Float32Array((await readTensorBytes(tensor)).buffer))).toEqual(new Set([100 + index]))
  }
})
