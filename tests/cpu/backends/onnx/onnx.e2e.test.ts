import { appendFileSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import sharp from 'sharp'
import { describe, expect } from 'vitest'
import {
  compareProbability,
  DoesNotFitError,
  onnx,
  probeModel,
  recorded,
  runBackendAgreement,
  test,
} from '../../../../src/index.ts'
import { check, failedChecks } from '../../../support/backends.ts'
import { bagOfBytes, byteEmbedder, colourClassifier, floats, onnxFile, rowGraph } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'

const { tokenizer } = await probeModel()
const options = (...keys: string[]) => keys.map((key) => ({ key, label: key }))
const cases = ['hi', 'sixteen letters!', 'zzz'].map((state) => ({
  state,
  options: ['no', 'yes'],
}))

test('raw tensors go in and out', async ({ model }) => {
  const { run, device, classify } = await model(
    onnx({ model: await onnxFile(rowGraph([{ op: 'Neg', inputs: ['x'], outputs: ['y'] }])) }),
  )
  expect(await run!({ x: { data: [1, -2], dims: [1, 2] } })).toEqual({
    y: { ...floats([1, 2], -1, 2), type: 'float32' },
  })
  expect(device).toMatchObject({ kind: 'cpu' })
  expect(classify).toBeUndefined()
  await expect(run!({ z: floats([1, 2], 0, 0) })).rejects.toThrow('unknown input "z". Did you mean "x"?')
  await expect(run!({})).rejects.toThrow('also needs the inputs x')
})

describe('a text classifier', () => {
  test('names its classes from config.json, whatever the order of the options', async ({ model }) => {
    const file = await onnxFile(bagOfBytes(), { 'config.json': '{ "id2label": { "0": "NO", "1": "YES" } }' })
    const { classify } = await model(onnx({ model: file, tokenizer }))
    const [no, yes] = (await classify!({ state: 'hi', options: options('no', 'yes') })) as number[]
    expect(Math.abs(no - yes)).toBeGreaterThan(0.01)
    expect(await classify!({ state: 'hi', options: options('yes', 'no') })).toEqual([yes, no])
    await expect(classify!({ state: 'hi', options: options('yes', 'maybe') })).rejects.toThrow('unknown label "maybe"')
  })

  test('refuses what does not fit, and never cuts it', async ({ model }) => {
    const { classify, contextSize } = await model(
      onnx({ model: await onnxFile(bagOfBytes({ dims: [1, 8] })), tokenizer }),
    )
    expect(contextSize).toBe(8)
    await expect(classify!({ state: '12345678', options: options('a', 'b') })).resolves.toHaveLength(2)
    await expect(classify!({ state: '123456789', options: options('a', 'b') })).rejects.toThrow(
      new DoesNotFitError('9 tokens do not fit in 8'),
    )
    await expect(classify!({ state: 'hi', options: options('a', 'b', 'c') })).rejects.toThrow(
      'has 2 classes and a case has 3 options',
    )
  })

  test('gives the same with a fixed shape as with a free one', async () => {
    const [reference, candidate] = await Promise.all(
      [bagOfBytes(), bagOfBytes({ dims: [2, 64] })].map(async (graph) =>
        onnx({ model: await onnxFile(graph), tokenizer }),
      ),
    )
    expect(
      (await runBackendAgreement({ reference, candidate, cases, batchSize: 3, limits: { maxError: 1e-6 } })).pass,
    ).toBe(true)
  })

  test('with one logit scores the state beside each option', async ({ model }) => {
    const { classify } = await model(onnx({ model: await onnxFile(bagOfBytes({ classes: 1 })), tokenizer }))
    const [a, b, again] = (await classify!({ state: 'q', options: options('aaa', 'bbb', 'aaa') })) as number[]
    expect([a + b + again, again]).toEqual([expect.closeTo(1), a])
    expect(a).not.toBeCloseTo(b)
  })
})

test('an embedding model chooses the nearest description', async ({ model }) => {
  const { classify, embed } = await model(onnx({ model: await onnxFile(byteEmbedder), tokenizer }))
  expect(await classify!({ state: 'aaaab', options: options('zzzy', 'aab') })).toAgreeOnChoice([0, 1])
  const [alone, padded] = [await embed!(['ab']), await embed!(['ab', 'a long batch mate'])]
  expect(padded.dims).toEqual([2, 32])
  expect(padded.data.slice(0, 32)).toEqual(alone.data)
  expect(Math.hypot(...(alone.data as Float32Array))).toBeCloseTo(1)
})

test('an image classifier sees the centre of the image, in any format', async ({ model }) => {
  const { classify } = await model(onnx({ model: await onnxFile(colourClassifier), labels: ['red', 'green', 'blue'] }))
  const choose = (image: any) => classify!({ state: '', images: [image], options: options('red', 'green', 'blue') })
  const solid = (background: string) => sharp({ create: { width: 40, height: 40, channels: 4, background } })
  const wide = await solid('#00f').extend({ left: 100, right: 100, background: '#f00' }).png().toBuffer()
  expect(await choose(wide)).toAgreeOnChoice([0, 0, 1])
  expect(
    await choose(`data:image/jpeg;base64,${(await solid('#0f0').jpeg().toBuffer()).toString('base64')}`),
  ).toAgreeOnChoice([0, 1, 0])
  expect(await choose(await solid('#888').toColourspace('b-w').png().toBuffer())).toHaveLength(3)
  await expect(choose(wide.subarray(0, 60))).rejects.toThrow('the image cannot be decoded')
  await expect(classify!({ state: 'no image', options: options('red', 'blue') })).rejects.toThrow(
    'with one image, not 0',
  )
})

describe('faults of a backend', () => {
  test.for([false, true])('padding changes the result unless it is masked (masked: %s)', async (masked) => {
    const model = await onnxFile(bagOfBytes({ masked }))
    const padded = (padTo: number) => onnx({ model, tokenizer, padTo })
    const lengths = await runBackendAgreement({ reference: padded(16), candidate: padded(256), cases })
    expect(check(lengths, 'is within probability').status).toBe(masked ? 'passed' : 'failed')

    const plain = onnx({ model, tokenizer })
    const batched = await runBackendAgreement({ reference: plain, candidate: plain, cases, batchSize: 3 })
    expect(failedChecks(batched)).toEqual(masked ? [] : ['answers a case alone as it does in a batch'])
  })

  test('dynamic quantization makes a row depend on a batch mate 100 times larger', async ({ model }) => {
    const quantized = rowGraph([
      { op: 'DynamicQuantizeLinear', inputs: ['x'], outputs: ['q', 'scale', 'zero'] },
      { op: 'DequantizeLinear', inputs: ['q', 'scale', 'zero'], outputs: ['y'] },
    ])
    const aloneAgainstBatch = async (graph: any) => {
      const { run } = await model(onnx({ model: await onnxFile(graph) }))
      const firstRow = async (x: any) => Array.from((await run!({ x })).y.data.slice(0, 2) as Float32Array)
      return compareProbability(
        await firstRow(floats([2, 2], 1, 0.2, 100, -100)),
        await firstRow(floats([1, 2], 1, 0.2)),
        { activation: 'softmax', maxError: 0.002 },
      )
    }
    expect((await aloneAgainstBatch(quantized)).message).toContain('exceeds 0.002')
    expect((await aloneAgainstBatch(rowGraph([{ op: 'Identity', inputs: ['x'], outputs: ['y'] }]))).pass).toBe(true)
  })

  test('a norm in fp16 overflows near 800, and gives a finite wrong answer', async ({ model }) => {
    const norm = async (squareType: number) => {
      const graph = rowGraph([
        { op: 'Mul', inputs: ['x', 'x'], outputs: ['square'] },
        { op: 'Cast', inputs: ['square'], outputs: ['stored'], attributes: { to: squareType } },
        { op: 'Cast', inputs: ['stored'], outputs: ['loaded'], attributes: { to: 1 } },
        { op: 'ReduceMean', inputs: ['loaded'], outputs: ['mean'], attributes: { axes: [1] } },
        { op: 'Sqrt', inputs: ['mean'], outputs: ['rms'] },
        { op: 'Div', inputs: ['x', 'rms'], outputs: ['y'] },
      ])
      const { run } = await model(onnx({ model: await onnxFile(graph) }))
      return async (value: number) => (await run!({ x: floats([1, 2], value, 1) })).y
    }
    const [fp32, fp16] = [await norm(1), await norm(10)]
    expect(await fp16(80)).toBeWithinProbability(await fp32(80), { activation: 'softmax' })
    const verdict = compareProbability(await fp16(800), await fp32(800), { activation: 'softmax' })
    expect(verdict).toMatchObject({ pass: false, compared: true, maxError: expect.closeTo(0.3, 1) })
  })
})

test('a recording sees a change in the files beside the model, and replays without them', async () => {
  const file = await onnxFile(bagOfBytes(), { 'tokenizer.json': readFileSync(tokenizer, 'utf8') })
  const path = join(scratch(), 'reference.jsonl')
  const candidate = onnx({ model: await onnxFile(bagOfBytes()), tokenizer })
  const gate = (mode: any) =>
    runBackendAgreement({ reference: recorded(onnx({ model: file }), path, { mode }), candidate, cases })
  expect((await gate('record')).pass).toBe(true)

  appendFileSync(join(file, '..', 'tokenizer.json'), '\n')
  await expect(gate('replay')).rejects.toThrow('the file was tokenizer.json')
  rmSync(join(file, '..'), { recursive: true })
  const { pass, backends } = await gate('replay')
  expect(pass).toBe(true)
  expect(backends[1].unverified).toEqual(
    ['model.onnx', 'tokenizer.json'].map((name) => `${name} is absent, so its hash was not checked`),
  )
})

test('a missing or corrupt file is named', async ({ model }) => {
  const folder = scratch({ 'bad.onnx': 'version https://git-lfs', 'tokenizer.json': '{}' })
  await expect(model(onnx({ model: 'absent.onnx' }))).rejects.toThrow('cannot read absent.onnx: no such file')
  await expect(model(onnx({ model: join(folder, 'bad.onnx') }))).rejects.toThrow(
    /bad\.onnx is not an ONNX model.*Protobuf parsing failed/,
  )
  await expect(model(onnx({ model: await onnxFile(byteEmbedder), tokenizer: folder }))).rejects.toThrow(
    'tokenizer.json is not a Hugging Face tokenizer',
  )
  expect(() => onnx({ model: 'a.onnx', tokeniser: 'x' } as any)).toThrow('Did you mean "tokenizer"?')
})
