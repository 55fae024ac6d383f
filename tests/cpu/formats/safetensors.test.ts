import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { readModel, readTensorBytes } from '../../../src/core.ts'
import { DTYPE_BITS } from '../../../src/formats/safetensors/dtypes.ts'
import { ROOT, scratch } from '../../support/project.ts'
import { counting, readFiles, safetensors } from './model-files.ts'

const entry = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] })
const read = (file) => readFiles({ 'a.safetensors': file })

test('reads unaligned data, scalars, empty tensors, metadata and awkward names', async () => {
  const header = {
    'b":{': entry('F32', [], 3, 7),
    __metadata__: { format: 'pt' },
    none: entry('I64', [4, 0], 3, 3),
    ['__proto__']: entry('U8', [3], 0, 3),
  }
  const model = await read(safetensors(`${JSON.stringify(header)}  `, 7))
  expect(model.tensors.map(({ name, dims }) => [name, dims])).toEqual([
    ['__proto__', [3]],
    ['none', [4, 0]],
    ['b":{', []],
  ])
  expect(model.metadata).toEqual(new Map([['format', 'pt']]))
  const bytes = await readTensorBytes(model.tensors[2])
  expect(bytes).toEqual(counting(4, 3))
  expect(new Float32Array(bytes.buffer)).toHaveLength(1)
})

test('reads all 22 dtypes, whatever the file is called', async () => {
  let end = 0
  const header = Object.fromEntries(
    [...DTYPE_BITS].map(([dtype, bits]) => [dtype, entry(dtype, [2, 4], end, (end += bits))]),
  )
  const { tensors } = await readFiles({ blob: safetensors(header, end) })
  expect(tensors).toHaveLength(22)
  expect(Object.fromEntries(tensors.map(({ type, byteLength }) => [type, byteLength]))).toMatchObject({
    F4: 4,
    F6_E3M2: 6,
    BOOL: 8,
    BF16: 16,
    C64: 64,
  })
})

const withLength = (length) => Buffer.concat([Buffer.from(BigUint64Array.of(length).buffer), Buffer.from('{}')])
const one = JSON.stringify(entry('U8', [1], 0, 1))

test.for([
  [Buffer.from('version https://git-lfs.github.com/spec/v1\n'), 'Git LFS pointer'],
  [Buffer.of(1, 2, 3), 'it has only 3 bytes'],
  [Buffer.from('PK\x03\x04 a pickle in a zip'), 'does not start with a safetensors header'],
  [withLength(2n ** 63n), 'and the limit is 100,000,000'],
  [withLength(99_000_000n), 'it is cut short: it claims a header of 99,000,000 bytes'],
  [safetensors('{"a"}').with(10, 0xff), 'its header is not UTF-8'],
  [safetensors('{"a":'), 'its header is not valid JSON'],
  [safetensors(`{"a":${one},"\\u0061":${one}}`, 1), 'repeats the key "a"'],
  [safetensors({ __metadata__: 3 }), '__metadata__ is not an object'],
  [safetensors({ a: null }), 'tensor "a" is null, not an object'],
  [safetensors({ a: entry('F128', [1], 0, 16) }, 16), 'the unknown dtype "F128"'],
  [safetensors({ a: entry('U8', [-1], 0, 1) }, 1), 'a shape that is not a list of sizes'],
  [safetensors({ a: entry('U8', [1], 1, 0) }, 1), 'data_offsets that are not a start and an end'],
  [safetensors({ a: entry('F32', [2 ** 40, 2 ** 40], 0, 4) }, 4), 'has 4 bytes, and F32 of shape'],
  [safetensors({ a: entry('F4', [3], 0, 2) }, 2), 'takes 1.5'],
  [safetensors({ a: entry('U8', [4], 0, 4) }, 3), 'it is cut short: tensor "a" ends at byte'],
  [safetensors({ a: entry('U8', [2], 0, 2), b: entry('U8', [2], 1, 3) }, 3), 'tensor "b" overlaps tensor "a"'],
  [safetensors({ a: entry('U8', [1], 2, 3) }, 3), 'no tensor covers the 2 bytes'],
  [safetensors({ a: entry('U8', [1], 0, 1) }, 2), 'no tensor covers the 1 byte'],
])('refuses a bad file: %#', async ([file, cause]) => {
  await expect(read(file)).rejects.toMatchObject({ name: 'GateInputError', message: expect.stringContaining(cause) })
})

test('a file of neither format, and a folder, are refused', async () => {
  await expect(readFiles({ 'model.bin': 'PK\x03\x04 a pickle in a zip' })).rejects.toThrow(
    'not a GGUF file, a safetensors file',
  )
  await expect(readModel(scratch())).rejects.toThrow('it is a folder')
})

describe('a sharded index', () => {
  const shards = {
    'one.safetensors': safetensors({ a: entry('U8', [2], 0, 2) }, 2),
    'two.safetensors': safetensors({ b: entry('U8', [3], 0, 3) }, 3),
    'again.safetensors': safetensors({ a: entry('U8', [1], 0, 1), c: entry('U8', [1], 1, 2) }, 2),
  }
  const index = (map) => JSON.stringify({ metadata: { total_size: 5 }, weight_map: map })
  const whole = index({ b: 'two.safetensors', a: 'one.safetensors' })

  test.for([whole, `\uFEFF${whole}\r\n`, Buffer.from(`\uFEFF${whole}`, 'utf16le')])(
    'stands for its shards (%#)',
    async (text) => {
      const model = await readFiles({ 'model.safetensors.index.json': text, ...shards })
      expect(await Promise.all(model.tensors.map((tensor) => readTensorBytes(tensor)))).toEqual([
        counting(2),
        counting(3),
      ])
      expect([model.files.length, model.metadata.get('total_size')]).toEqual([2, 5])
    },
  )

  test('under an hf: name, takes its shards from the same repository', async () => {
    const files = Object.entries({ 'index.json': whole, 'one.safetensors': shards['one.safetensors'] })
    const cache = scratch(
      Object.fromEntries(files.map(([name, file]) => [`models--a--b/snapshots/main/sub/${name}`, file])),
    )
    vi.stubEnv('HF_HUB_CACHE', cache).stubEnv('HF_HUB_OFFLINE', '1')
    onTestFinished(() => void vi.unstubAllEnvs())
    await expect(readModel('hf:a/b/sub/index.json')).rejects.toThrow('cannot download hf:a/b/sub/two.safetensors')
  })

  test.for([
    ['{"hidden_size": 576}', 'it has no weight_map'],
    [index({ a: 'absent.safetensors' }), 'absent.safetensors: no such file'],
    [index({ b: 'one.safetensors' }), 'tensor "b" is not in one.safetensors'],
    [index({ a: 'one.safetensors', c: 'again.safetensors' }), 'tensor "a" is repeated'],
    ...['../one.safetensors', '/one.safetensors', 'C:\\one.safetensors', 'a\\..\\..\\one', 7].map((shard) => [
      index({ a: shard }),
      "not a file in the index's folder",
    ]),
  ])('is refused: %s', async ([text, cause]) => {
    await expect(readFiles({ 'index.json': text, ...shards })).rejects.toThrow(cause)
  })
})

test("reads other projects' files", async ({ skip }) => {
  const folder = join(ROOT, '..', 'shared', 'formats', 'safetensors')
  skip(!existsSync(folder), 'the public test files are not beside this clone')
  const expected = {
    'jfk-codes.safetensors': { count: 1, first: { name: 'codes', type: 'I64', dims: [1, 2, 828] } },
    'multi_layer.safetensors': { count: 9, first: { name: 'norm1.num_batches_tracked', type: 'I64', dims: [] } },
  }
  for (const [name, { count, first }] of Object.entries(expected)) {
    const file = readFileSync(join(folder, name))
    const { tensors } = await readModel(join(folder, name))
    expect(tensors).toHaveLength(count)
    expect(tensors[0]).toMatchObject(first)
    const data = Buffer.concat(await Promise.all(tensors.map((tensor) => readTensorBytes(tensor))))
    expect(data.equals(file.subarray(8 + file.readUInt32LE(0)))).toBe(true)
  }
})
