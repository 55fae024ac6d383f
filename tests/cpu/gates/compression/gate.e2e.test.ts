import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { planes, readModel, runCompression } from '../../../../src/core.ts'
import { piecesOf } from '../../../../src/gates/compression/pieces.ts'
import { runOnThreads } from '../../../../src/gates/compression/threads.ts'
import { scratch } from '../../../support/project.ts'
import { changesItsInput, damaging, flipping, healthy, remembering, returnsItsInput } from '../../codecs/codecs.ts'
import { noise } from '../../codecs/data.ts'
import { smallModel, TENSORS } from './model.ts'

const run = async (options) => runCompression({ model: await smallModel(), codecs: ['planes'], ...options })

/** What the codec was given, after the edge inputs: those have no dims, and a header has no type at all. */
async function framesOf(options) {
  const frames = []
  const compress = (bytes, tensor) => (frames.push({ bytes, ...tensor }), healthy.compress(bytes))
  const result = await run({ ...options, codecs: [{ ...healthy, compress }] })
  expect(result.pass).toBe(true)
  return { result, edges: frames.splice(0, 6 * result.types.length), frames }
}

test('the self-test runs the baselines and planes on 100 Q4_K blocks', async () => {
  const dictionary = join(scratch({ dict: noise(300) }), 'dict')
  const result = await runCompression({ selfTest: true, dictionary })
  const names = ['zstd3_raw', 'zstd19_raw', 'zstd19_bytegrouped', 'zstd19_dict', 'xz9', 'brotli_q9', 'gzip6', 'planes']
  expect(result.checks.map(({ name, status }) => [name, status])).toEqual(names.map((name) => [name, 'passed']))
  expect(result).toMatchObject({ pass: true, input_bytes: 14_400, n_blocks: 100, seed: 0 })
  for (const row of result.codecs) {
    expect(result[row.name]).toEqual(row)
    expect(row.external_profile_bytes).toBe(row.name === 'zstd19_dict' ? 300 : 0)
    expect(row.compressed_bytes).toBe(row.compressed_payload_bytes + row.external_profile_bytes)
    expect(row).toMatchObject({ verified: true, ratio: 14_400 / row.compressed_bytes })
    expect(Math.min(row.compress_MBps, row.decompress_MBps)).toBeGreaterThan(0)
    if (row.name !== 'planes') expect(row.ratio).toBeLessThan(result.planes.ratio)
  }
})

test('the seed replays a run', async () => {
  const size = async (seed) =>
    (await runCompression({ selfTest: true, codecs: ['planes'], seed })).planes.compressed_bytes
  expect(await size(1)).toBe(await size(1))
  expect(await size(1)).not.toBe(await size(2))
})

test('totals are weighted by bytes and grouped by type, beside the entropy bound', async () => {
  const [first, norm, second] = TENSORS.map(({ bytes, type }) => planes().compress(bytes, { type }).length)
  const result = await run()
  expect(result).toMatchObject({
    input_bytes: 14_804,
    n_tensors: 3,
    n_blocks: 201,
    types: [
      { type: 'Q4_K', n_tensors: 2, input_bytes: 14_400 },
      { type: 'F32', n_tensors: 1, input_bytes: 404 },
    ],
    planes: {
      ratio: 14_804 / (first + norm + second),
      ratio_by_type: { Q4_K: 14_400 / (first + second), F32: 404 / norm },
    },
  })
  expect(result.entropy_bound_ratio).toBeGreaterThan(result.planes.ratio)
  for (const { type, entropy_bound_ratio } of result.types)
    expect(entropy_bound_ratio).toBeGreaterThan(result.planes.ratio_by_type[type])
})

describe('choosing bytes', () => {
  test.for([
    [{ tensors: 'blk.0.norm.weight' }, [1]],
    [{ tensors: ['*.ffn_down.*', 'blk.1.*'] }, [0, 2]],
    [{ tensors: /^blk\.0/g }, [0, 1]],
    [{ types: 'q4_k' }, [0, 2]],
    [{ tensors: 'blk.0.*', types: ['Q4_K'] }, [0]],
  ])('%o', async ([options, indexes]) => {
    const { frames } = await framesOf(options)
    expect(frames).toEqual(
      indexes.map((index) => TENSORS[index]).map(({ bytes, type, dims }) => ({ bytes, type, dims: dims.toReversed() })),
    )
  })

  test('the whole file is every byte once', async () => {
    const model = await smallModel()
    const { result, frames } = await framesOf({ model, wholeFile: true })
    const sorted = (bytes) => Buffer.from(bytes).sort()
    expect(sorted(Buffer.concat(frames.map(({ bytes }) => bytes)))).toEqual(sorted(readFileSync(model)))
    expect(frames[0].type).toBeUndefined()
    expect(result.types.map(({ type }) => type)).toContain('header')
  })

  test.for([
    [
      2000,
      [
        [6, 512],
        [6, 512],
        [6, 512],
        [2, 512],
      ],
    ],
    [200, Array(40).fill([256])],
  ])('a tensor over %i bytes is cut between rows, or else between blocks', async ([maxFrameBytes, dims]) => {
    const { frames } = await framesOf({ tensors: TENSORS[0].name, maxFrameBytes })
    expect(frames.map((frame) => frame.dims)).toEqual(dims)
    expect(Buffer.concat(frames.map(({ bytes }) => bytes))).toEqual(Buffer.from(TENSORS[0].bytes))
  })

  test('each type has its edge inputs', async () => {
    const { edges } = await framesOf({})
    expect(edges.map(({ type, bytes }) => `${type} ${bytes.length}`).join()).toBe(
      'Q4_K 1048608,Q4_K 0,Q4_K 1,Q4_K 4176,Q4_K 504,Q4_K 1152,F32 1024,F32 0,F32 1,F32 4096,F32 14,F32 1024',
    )
    expect(new Float32Array(edges.at(-1).bytes.buffer).filter(Number.isNaN).length).toBeGreaterThan(100)
  })
})

describe('a planted fault is red, beside a healthy codec that stays green', () => {
  const throwingOn = (isBad) => ({
    ...healthy,
    compress: (bytes, tensor) => (isBad(bytes, tensor) ? JSON.parse('') : healthy.compress(bytes)),
  })
  const throughNumbers = (bytes) =>
    bytes.length === 1024
      ? new Uint8Array(new Float32Array(bytes.buffer).map((value) => (Number.isNaN(value) ? NaN : value)).buffer)
      : bytes

  test.for([
    [
      'a flipped bit',
      flipping(8210),
      '1 of 3 frames failed the round trip\n\n  blk.1.ffn_down.weight, block 57, dmin\n',
    ],
    ['a lost byte', damaging((bytes) => bytes.subarray(0, -1)), '404 bytes in, 403 out'],
    ['it changes its input', changesItsInput, 'compress changed its input'],
    ['it uses state that was never charged', remembering, '8,640 bytes in, 0 out'],
    [
      'it throws on an empty input',
      throwingOn((bytes) => bytes.length === 0),
      '2 of 12 edge inputs failed the round trip\n\n  empty (as F32)',
    ],
    [
      'it needs whole blocks',
      throwingOn((bytes, { type }) => type === 'Q4_K' && bytes.length % 144),
      'a partial block (as Q4_K)',
    ],
    ['it loses NaN payloads', damaging(throughNumbers), 'NaN payloads (as F32), element'],
    [
      'it wraps planes and cuts its frames',
      { ...planes(), name: 'mine', decompress: (frame) => planes().decompress(frame.subarray(0, -1)) },
      'cut short or damaged',
    ],
  ])('%s', async ([, codec, message]) => {
    const result = await run({ codecs: [codec, { ...healthy, name: 'control' }] })
    expect(result.checks).toMatchObject([
      { status: 'failed', message: expect.stringContaining(message) },
      { status: 'passed' },
    ])
    expect(result).toMatchObject({ pass: false, mine: { verified: false, ratio: null }, control: { verified: true } })
  })

  test.for([
    ['it returns its input', returnsItsInput],
    [
      'it only adds a header',
      { compress: (bytes) => Buffer.concat([Buffer.of(1), bytes]), decompress: (frame) => frame.subarray(1) },
    ],
  ])('%s', async ([, codec]) => {
    const { pass, checks } = await run({ codecs: [codec] })
    expect(pass).toBe(false)
    expect(checks[0].message).toContain('it round-trips and never compresses: neither a megabyte of zeros')
  })

  test('the place of a fault counts from the start of its tensor, not of its frame', async () => {
    const { checks } = await run({ tensors: TENSORS[0].name, maxFrameBytes: 2880, codecs: [flipping(16)] })
    expect(checks[0].message).toMatch(/block 20, qs\n.* the first at offset 2,896/)
  })

  test('a ratio under its limit', async () => {
    const statuses = async (minRatio) =>
      (await run({ codecs: ['planes', 'gzip6'], minRatio })).checks.map(({ status }) => status)
    expect(await statuses(1.5)).toEqual(['passed', 'passed'])
    expect(await statuses(50)).toEqual(['failed', 'failed'])
    expect(await statuses({ gzip6: 50 })).toEqual(['passed', 'failed'])
  })
})

describe('worker threads', () => {
  test('give the figures that one thread gives', async () => {
    const options = {
      model: await smallModel(),
      codecs: ['planes', 'zstd19_dict'],
      dictionary: noise(99),
      maxFrameBytes: 3000,
    }
    const withoutSpeeds = (result) => JSON.stringify(result, (key, value) => (key.endsWith('MBps') ? 0 : value), 1)
    const one = await run({ ...options, threads: 1 })
    expect(one.pass).toBe(true)
    expect(withoutSpeeds(await run({ ...options, threads: 2 }))).toBe(withoutSpeeds(one))
  })

  test('pass on an error, and stop at a signal', async () => {
    const path = await smallModel()
    const regions = (await readModel(path)).tensors.map((tensor) => ({ ...tensor, source: path }))
    const start = (signal, onResult) =>
      runOnThreads('entropy', piecesOf(regions, 144), { threads: 2, signal }, onResult)
    const controller = new AbortController()
    let results = 0
    await expect(
      start(controller.signal, () => controller.abort(new Error(`aborted at ${++results}`))),
    ).rejects.toThrow('aborted')
    expect(results).toBeLessThan(3)

    rmSync(path)
    await expect(start(new AbortController().signal, () => {})).rejects.toMatchObject({
      name: 'GateInputError',
      message: expect.stringContaining('no such file'),
    })
  })
})

test.for([
  [{ model: undefined }, 'model is required'],
  [{ model: 'absent.gguf' }, 'no such file'],
  [{ selfTest: true }, 'selfTest cannot be combined with model'],
  [{ wholeFile: true, types: 'F32' }, 'wholeFile cannot be combined with types'],
  [{ tensors: 'blk.0.ffn_down' }, 'Did you mean "blk.0.ffn_down.weight"?'],
  [{ tensors: ['blk.0.*', 'blk.9.*'] }, 'no tensor matches blk.9.*'],
  [{ tensors: 'empty' }, 'the chosen tensors hold no bytes'],
  [{ types: 'Q8_0' }, 'no chosen tensor has the type Q8_0. They have Q4_K, F32'],
  [{ codecs: [] }, 'codecs must be a non-empty array'],
  [{ codecs: ['plane'] }, 'Did you mean "planes"?'],
  [{ codecs: [{}] }, 'codecs[0] must be an object with compress and decompress'],
  [{ codecs: ['planes', planes] }, 'two codecs are named "planes"'],
  [{ codecs: [{ ...healthy, name: 'pass' }] }, 'cannot be named "pass"'],
  [{ codecs: ['zstd19_dict'] }, 'zstd19_dict needs a dictionary'],
  [{ codecs: ['zstd19_dict'], dictionary: 'absent.dict' }, 'cannot read absent.dict'],
  [{ dictionary: noise(9) }, 'zstd19_dict, which is not among the codecs'],
  [{ minRatio: { plane: 1 } }, 'minRatio: unknown codec "plane"'],
  [{ minRatio: { planes: 0 } }, 'minRatio must be a number above 0'],
  [{ gpu: true }, 'unknown option "gpu"'],
])('misuse throws: %o', async ([options, message]) => {
  await expect(run(options)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})
