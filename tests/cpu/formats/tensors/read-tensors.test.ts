import { hash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { readTensors } from '../../../../src/formats/tensors/read-tensors.ts'
import { ROOT, scratch } from '../../../support/project.ts'

const PUBLIC = join(ROOT, '..', 'shared', 'formats')
const NO_PUBLIC = 'needs the public test files in ../shared/formats'

// Name, type, shape and a hash of the float64 values (NaN as -12345), as numpy 2.4, onnx 1.24 and safetensors 0.8 read them.
const AS_PYTHON_READS = {
  'npy/10-float16.npy': ['10-float16 float16 [10] e0c689f85e3b'],
  'npy/compressed.npz': ['ints int64 [4] 6bab56d2f81d', 'floats float64 [2,1] dc91ce9a50dd'],
  'npy/data_float32_2x3_corder.npy': ['data_float32_2x3_corder float32 [2,3] 84a6e8b7afdd'],
  'npy/data_float32_2x3_forder.npy': ['data_float32_2x3_forder float32 [2,3] e22d6e563d0c'],
  'npy/data_float64_scalar_corder.npy': ['data_float64_scalar_corder float64 [] e726a50d216e'],
  'npy/data_int64_6x1_corder.npy': ['data_int64_6x1_corder int64 [6,1] 84a6e8b7afdd'],
  'npy/nans_inf.npy': ['nans_inf float64 [4] 8e331d988aec'],
  'npy/uncompressed.npz': ['ints int64 [4] 6bab56d2f81d', 'floats float64 [2,1] dc91ce9a50dd'],
  'onnx-tensor/test_abs_output_0.pb': ['y float32 [3,4,5] 571b6313ed1c'],
  'onnx-tensor/test_and2d_output_0.pb': ['and bool [3,4] db1059316efe'],
  'onnx-tensor/test_cast_FLOAT_to_BFLOAT16_output_0.pb': ['output bfloat16 [3,4] b7fb0fc267d5'],
  'onnx-tensor/test_cast_FLOAT_to_FLOAT16_output_0.pb': ['output float16 [3,4] d9019abfc746'],
  'safetensors/jfk-codes.safetensors': ['codes int64 [1,2,828] b6f7dec5bac7'],
}

const sample = (name) => join(import.meta.dirname, 'data', name)
const readWritten = (name, contents) => readTensors(join(scratch({ [name]: contents }), name))
const HALVES = [1.5, -0.25, Infinity]

test.for(Object.entries(AS_PYTHON_READS))(
  '%s gives the values that Python gives',
  async ([file, expected], { skip }) => {
    skip(!existsSync(PUBLIC), NO_PUBLIC)
    const found = Object.entries(await readTensors(join(PUBLIC, file))).map(([name, { data, dims, type }]) => {
      const values = Float64Array.from(data as Float64Array, (value) => (Number.isNaN(value) ? -12345 : Number(value)))
      return `${name} ${type} [${dims.join()}] ${hash('sha256', values).slice(0, 12)}`
    })
    expect(found).toEqual(expected)
  },
)

test('a structured array is refused by name', async ({ skip }) => {
  skip(!existsSync(PUBLIC), NO_PUBLIC)
  await expect(readTensors(join(PUBLIC, 'npy/structured.npy'))).rejects.toThrow(/structured.npy: .*a structured array/)
})

test('either byte order, in C or Fortran order, gives row-major values', async () => {
  const tensors = Object.entries(await readTensors(sample('layouts.npz')))
  expect(tensors).toHaveLength(20)
  for (const [name, { data, dims }] of tensors) {
    expect([dims, Array.from<number | bigint, number>(data, Number)], name).toEqual([[2, 3, 4], [...Array(24).keys()]])
  }
})

test('booleans, large integers, empty arrays and scalars', async () => {
  expect(await readTensors(sample('edges.npz'))).toEqual({
    flags: { data: Uint8Array.of(1, 0), dims: [2], type: 'bool' },
    ids: { data: BigInt64Array.of(2n ** 62n + 1n, -1n), dims: [2], type: 'int64' },
    none: { data: new Float32Array(), dims: [0, 3], type: 'float32' },
    one: { data: Float32Array.of(2), dims: [], type: 'float32' },
  })
})

test('safetensors, with 16-bit floats that keep their type and so their tolerance', async () => {
  const tensors = await readTensors(pathToFileURL(sample('mixed.safetensors')))
  expect(tensors).toEqual({
    bf16: { data: Float32Array.from(HALVES), dims: [3], type: 'bfloat16' },
    f16: { data: Float32Array.from(HALVES), dims: [3], type: 'float16' },
    i64: { data: BigInt64Array.of(-1n, 2n ** 62n + 1n), dims: [2, 1], type: 'int64' },
  })
  expect([1.51, -0.25, Infinity]).toBeCloseToTensor(tensors.bf16!)
  expect([1.51, -0.25, Infinity]).not.toBeCloseToTensor(tensors.f16!)
})

test.for([
  ['version-2.npy', 'float32', HALVES],
  ['float.pb', 'float32', HALVES],
  ['float16.pb', 'float16', HALVES],
  ['bfloat16.pb', 'bfloat16', HALVES],
  ['double.pb', 'float64', HALVES],
  ['int8.pb', 'int8', [-128, 127]],
  ['int64.pb', 'int64', [-1n, 2n ** 62n + 1n]],
  ['uint32.pb', 'uint32', [2 ** 32 - 1]],
] as const)('%s is named after its file', async ([file, type, values]) => {
  const tensor = (await readTensors(sample(file)))[file.split('.')[0]!]!
  expect([tensor.type, [...tensor.data]]).toEqual([type, values])
})

test('a TensorProto keeps a name of its own', async () => {
  const data = Float32Array.from(Array(24).keys())
  expect(await readTensors(sample('raw.pb'))).toEqual({ logits: { data, dims: [2, 3, 4], type: 'float32' } })
})

test("JSON: nested arrays, named tensors, stated types and Python's NaN", async () => {
  expect(await readWritten('out.json', '\ufeff[[1, NaN],\r\n[-Infinity, 0.5]]')).toEqual({
    out: { data: Float64Array.of(1, NaN, -Infinity, 0.5), dims: [2, 2], type: 'float64' },
  })
  const named = { data: [0.5], ids: { data: [1, 2], shape: [1, 2], dtype: 'torch.int64' } }
  expect(await readWritten('out.json', JSON.stringify(named))).toEqual({
    data: { data: Float64Array.of(0.5), dims: [1], type: 'float64' },
    ids: { data: BigInt64Array.of(1n, 2n), dims: [1, 2], type: 'int64' },
  })
})

test('JSON: a list of tensors, and whole numbers that stay exact against integers', async () => {
  const layers = [1, 2].map((size) => ({ data: Array(size).fill(0.5), dims: [size] }))
  expect({ layers }).toBeCloseToTensor(await readWritten('out.json', JSON.stringify({ layers })))
  const { ids } = await readWritten('ids.json', '[20000000]')
  expect(BigInt64Array.of(20_000_000n)).toBeCloseToTensor(ids)
  expect(BigInt64Array.of(20_000_001n)).not.toBeCloseToTensor(ids)
  expect(ids).not.toBeCloseToTensor(BigInt64Array.of(20_000_001n))
})

const npy = readFileSync(sample('version-2.npy'))

test.for([
  ['a.npy', readFileSync(sample('pickled.npy')), /pickled Python objects/],
  ['a.npy', readFileSync(sample('complex.npy')), /complex numbers/],
  ['a.npy', npy.subarray(0, -1), /cut short: float32 \[3\] takes 12 bytes, and there are 11/],
  ['a.npy', npy.subarray(0, 20), /cut short in its header/],
  ['a.npy', Buffer.concat([npy, npy]), /bytes left over/],
  ['a.npy', '', /is empty/],
  ['a.npy', 'version https://git-lfs.example/spec/v1', /Git LFS pointer/],
  ['a.npz', zipSync({ 'w.npy': readFileSync(sample('pickled.npy')) }), /"w" in .*a.npz: it holds pickled/],
  ['a.npz', readFileSync(sample('layouts.npz')).subarray(0, 900), /damaged or cut short/],
  ['a.npz', zipSync({}), /holds no tensor/],
  ['a.pt', zipSync({ 'archive/data.pkl': Uint8Array.of(0x80) }), /pickled, as by torch.save/],
  ['a.pkl', Uint8Array.of(0x80, 4, 0), /pickled/],
  ['a.pb', readFileSync(sample('string.pb')), /string values/],
  ['a.pb', readFileSync(sample('raw.pb')).subarray(0, 50), /not an ONNX TensorProto, or it is cut short/],
  ['a.json', '{"w": [[1, null]]}', /"w" in .*has null at \[0, 1\]/],
  ['a.json', '[[1, 2], [3]]', /ragged/],
  ['a.json', '{"data": [1, 2, 3], "dims": [2, 2]}', /do not fill its dims/],
  ['a.json', '{"data": [9007199254740993], "type": "int64"}', /cannot be read from JSON as int64/],
  ['a.json', '{"data": [300], "type": "uint8"}', /300 cannot be read from JSON as uint8/],
  ['a.csv', '1,2', /not an npy, npz, safetensors/],
] as const)('refuses %s (%#), and names the cause', async ([name, contents, cause]) => {
  await expect(readWritten(name, contents)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringMatching(cause),
  })
})
