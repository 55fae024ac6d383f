// The task `run` on real graphs, with each fault in the model's file.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { calibrate, defineBackend, onnx, recorded, runBackendAgreement } from '../../../src/core.ts'
import { agreementView } from '../../../src/gates/agreement/view.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { failedChecks, failures } from '../../support/backends.ts'
import { bagOfBytes, floats, onnxFile, rowGraph } from '../../support/onnx-models.ts'
import { runCli, scratch } from '../../support/project.ts'

afterEach(() => void vi.unstubAllEnvs())

const scaling = (...by: number[]) =>
  rowGraph([{ op: 'Mul', inputs: ['x', 'by'], outputs: ['y'] }], { by: floats([2], ...by) })
const open = async (graph) => onnx({ model: await onnxFile(graph), threads: 1 })
const gate = async (reference, candidate, more = {}): Promise<any> =>
  runBackendAgreement({ task: 'run', reference: await open(reference), candidate: await open(candidate), ...more })
const [SOUND, OFF] = [scaling(2, 3), scaling(2, 3.01)]
const CLOSE = 'is close to the reference'

test('two equal graphs pass on made-up inputs, say so, and catch each planted fault', async () => {
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const result = await gate(SOUND, SOUND)
  expect(result).toMatchObject({ pass: true, task: 'run', checked: 8, seed: 1, made_up: { ranges: { x: [-1, 1] } } })
  expect(result.notes).toContainEqual(expect.stringContaining('the inputs were made up, from seed 1'))
  expect(result.strength.faults.map(({ status }) => status)).toEqual(Array(4).fill('caught'))
})

test('a changed weight is red, by seed, with a plot and a table, and alike in shards', async () => {
  const options = { task: 'run', reference: await open(SOUND), candidate: await open(OFF) } as const
  const whole = await runBackendAgreement(options)
  expect(failedChecks(whole)).toEqual([CLOSE])
  expect(whole.outputs).toMatchObject([{ name: 'y', max_error: expect.closeTo(0.009, 2) }])
  expect(agreementView(whole)).toContainEqual(expect.objectContaining({ type: 'plots' }))
  expect(JSON.stringify(agreementView(whole))).toContain('The worst case of 1 output')
  expect((await runBackendAgreement({ ...options, seed: 2 })).measured).not.toEqual(whole.measured)

  const parts = []
  for (const shard of ['1/3', '2/3', '3/3']) {
    vi.stubEnv('MODEL_GATES_SHARD', shard)
    parts.push(JSON.parse(JSON.stringify(await runBackendAgreement(options))))
  }
  const { checks, measured, outputs, made_up } = whole
  expect(joinParts(parts)).toMatchObject({ pass: false, checks, measured, outputs, made_up })
})

test('made-up inputs that leave the reference constant fail, since any constant would pass', async () => {
  const result = await gate(scaling(0, 0), scaling(0, 0))
  expect(failedChecks(result)).toEqual(["has inputs that move the reference's outputs"])
})

test("token ids stay within the reference's vocabulary, and dimensions and ranges take effect", async () => {
  const found = await gate(bagOfBytes(), bagOfBytes())
  expect(found).toMatchObject({ pass: true, made_up: { ranges: { input_ids: [0, 255] } } })

  const unmasked = [bagOfBytes(), bagOfBytes({ masked: false })] as const
  const unpadded = await gate(...unmasked, { dimensions: { tokens: [20, 40] }, ranges: { attention_mask: [1, 1] } })
  expect(unpadded.made_up.shapes.map(({ input_ids }) => input_ids[1])).toEqual([20, 20, 40, 40, 20, 20, 40, 40])
  // Without padding, the mask makes no difference.
  expect(unpadded.pass).toBe(true)
})

test('an export that ignores its attention mask is red, with no option given', async () => {
  expect(failedChecks(await gate(bagOfBytes(), bagOfBytes({ masked: false })))).toEqual([CLOSE])
})

test('an export whose batch size was fixed is broken on the cases that it cannot take', async () => {
  const result = await gate(bagOfBytes(), bagOfBytes({ dims: [1, 'tokens'] }))
  expect(failures(result)[0].message).toMatch(/cannot be fed: the model takes input_ids as \[1, tokens\], not \[[23],/)
})

test('named tensors are cases, in code and in files', async () => {
  const rows = [{ x: floats([1, 2], 1, 2) }, { x: [[3, 4]] }]
  const folder = scratch({ 'cases.jsonl': '{"x":[[1,2]]}\n{"state":"b.json"}\n', 'b.json': '{"x":[[3,4]]}' })
  for (const cases of [rows, join(folder, 'cases.jsonl')]) {
    expect(await gate(SOUND, SOUND, { cases })).toMatchObject({
      pass: true,
      checked: 2,
      notes: expect.not.arrayContaining([expect.stringContaining('made up')]),
    })
    expect((await gate(SOUND, OFF, { cases })).measured.atol).toBeCloseTo(0.04, 4)
  }
})

test.for([
  [{ cases: [{ x: [[1, 2]] }], seed: 3 }, 'seed shapes inputs that are made up, and cases are given'],
  [{ cases: [{ z: [[1, 2]] }] }, 'has no input z, and also needs x'],
  [{ dimensions: { btch: 2 } }, 'Did you mean "batch"?'],
  [{ ranges: { y: [0, 1] } }, 'unknown input "y"'],
  [{ count: 1 }, 'a whole number of 2 or more'],
  [{ truncate: true }, 'truncate does not apply to the task run'],
  [{ task: 'tag', cases: ['a'], seed: 1 }, 'seed does not apply to the task tag'],
  [{ reference: defineBackend({ name: 'bare', open: () => ({ run: (feeds) => feeds }) }) }, 'has no inputPorts'],
] as const)('misuse is refused by name (%#)', async ([options, words]) => {
  await expect(gate(SOUND, SOUND, options)).rejects.toThrow(words)
})

test('it takes the limits that calibration gives it', async () => {
  const limits = await calibrate({ task: 'run', reference: await open(SOUND) })
  expect((await gate(SOUND, scaling(2, 3.0001), { limits })).pass).toBe(true)
  expect((await gate(SOUND, scaling(2.2, 3.3), { limits })).pass).toBe(false)
})

test('a recording of the reference replays in CI, also where its vocabulary had to be found', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {})
  const reference = recorded(await open(bagOfBytes()), join(scratch(), 'graph.jsonl'))
  const against = async (graph) => runBackendAgreement({ task: 'run', reference, candidate: await open(graph) })
  vi.stubEnv('CI', '')
  await against(bagOfBytes())
  vi.stubEnv('CI', '1')
  expect((await against(bagOfBytes())).pass).toBe(true)
  expect((await against(bagOfBytes({ masked: false }))).pass).toBe(false)
})

test('two bare graphs take one command', async () => {
  const [sound, off, out] = [await onnxFile(SOUND), await onnxFile(OFF), join(scratch(), 'out.json')]
  const agree = (...more: string[]) =>
    runCli(['agree', '--task', 'run', '--reference', sound, '--candidate', off, ...more])
  expect((await agree()).code).toBe(1)
  const made = ['--seed', '4', '--count', '4', '--dimensions', 'batch=5:6', '--ranges', 'x=-2:0.5']
  expect((await agree('--preset', '8-bit', ...made, '--out', out)).code).toBe(0)
  expect(JSON.parse(readFileSync(out, 'utf8')).made_up).toEqual({
    seed: 4,
    ranges: { x: [-2, 0.5] },
    shapes: [5, 5, 6, 6].map((batch) => ({ x: [batch, 2] })),
  })
  expect(await agree('--ranges', 'x=low')).toMatchObject({ code: 2, output: expect.stringContaining('name=1:8') })
})
