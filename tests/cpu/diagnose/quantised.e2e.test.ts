// Files from ONNX Runtime's own quantisers, explained, repaired, and quantised again by the recipe.
import { expect, test } from 'vitest'
import { explainDisagreement, repairModel, runBackendAgreement } from '../../../src/core.ts'
import { readOnnx } from '../../../src/formats/onnx/read.ts'
import { type Form, quantise, withoutQuantisers } from '../../support/quantise.ts'
import { convNet, gatedDecoder, networkFile, onFile, sentences, withWeight } from '../../support/small-networks.ts'

const lacking = withoutQuantisers()

/** One large value stretches the grid of its weight, and of what that weight gives. A gate that is wide open hides it from the reference. */
const withOutlier = (size: number) =>
  withWeight(gatedDecoder(), 'layer1/gate.weight', (value, at) => (at % 100 === 0 ? size : value))

const FORMS: [form: Form, size: number, maxMeanKl: number, said: string, option: string][] = [
  ['dynamic', 100, 3e-4, 'MatMulInteger', 'nodes_to_exclude'],
  ['qdq', 100, 1e-3, 'quantised', 'nodes_to_exclude'],
  ['nbits', 100, 6e-3, 'MatMulNBits', 'nodes_to_exclude'],
]

test.for(FORMS)('%s: the node with an outlier is named, restored, and spared by the recipe', async (row, { skip }) => {
  skip(...lacking)
  const [form, size, maxMeanKl, said, option] = row
  const source = await networkFile(withOutlier(size))
  const [quantised] = quantise([form, source])
  const gate = {
    reference: onFile(source),
    texts: sentences(8),
    limits: { maxMeanKl, maxError: false, maxFlipRate: false },
  } as const

  const { pass, causes, figure, nodes } = await explainDisagreement({ ...gate, candidate: onFile(quantised) })
  console.log(form, causes.slice(0, 3))
  expect({ pass, figure }).toEqual({ pass: false, figure: 'maxMeanKl' })
  expect(causes[0]).toMatchObject({
    node: 'MatMul:layer1/gate',
    stage: 'nodes',
    evidence: expect.stringContaining(said),
  })
  expect(causes[0].share).toBeGreaterThan(0.5)
  // The last node gets all the error that there is, and adds little.
  const last = nodes.at(-1)!
  expect(last.reached).toBeGreaterThan(1.5 * last.added!)

  const repaired = await repairModel({ ...gate, candidate: onFile(quantised), out: `${source}.mix.onnx` })
  console.log(repaired.message)
  expect(repaired).toMatchObject({ pass: true, nearReference: false, recipe: { option } })
  expect(repaired.restored).toContain('MatMul:layer1/gate')
  const [again] = quantise([form, source, repaired.recipe.text])
  const result = await runBackendAgreement({ ...gate, candidate: onFile(again) })
  console.log(result.measured, repaired.gate!.measured)
  expect(result.pass).toBe(true)
  expect((await readOnnx(again)).bytes / repaired.bytes).toBeCloseTo(1, 1)
})

test('float16: the node that overflows is named, restored, and blocked by the recipe', async ({ skip }) => {
  skip(...lacking)
  const source = await networkFile(withWeight(gatedDecoder(), 'layer1/in.weight', (value) => value * 2e4))
  const [half] = quantise(['float16', source])
  const gate = { reference: onFile(source), texts: sentences(6), limits: { preset: 'port' } } as const
  const found = await explainDisagreement({ ...gate, candidate: onFile(half) })
  console.log(found.message)
  expect(found.pass).toBe(false)
  expect(found.causes[0].node).toMatch(/layer1\/(in|state|normal)/)

  const repaired = await repairModel({ ...gate, candidate: onFile(half), out: `${source}.mix.onnx` })
  console.log(repaired.message)
  expect(repaired).toMatchObject({ pass: true, recipe: { option: 'node_block_list' } })
  const [again] = quantise(['float16', source, repaired.recipe.text])
  expect((await runBackendAgreement({ ...gate, candidate: onFile(again) })).pass).toBe(true)
})

test('the recipe spares a Gemm, which the dynamic quantiser renames, and says when little is saved', async ({
  skip,
}) => {
  skip(...lacking)
  const source = await networkFile(convNet())
  const [quantised] = quantise(['dynamic', source])
  const gate = { reference: onFile(source), task: 'run', limits: { atol: false, maxNmse: 1e-9 } } as const
  const repaired = await repairModel({ ...gate, candidate: onFile(quantised), out: `${source}.mix.onnx` })
  expect(repaired).toMatchObject({ pass: true, nearReference: true })
  expect(repaired.message).toMatch(/^Nothing much smaller than the reference was found to pass/)

  const [again, plainly] = quantise(
    ['dynamic', source, repaired.recipe.text],
    ['dynamic', await networkFile(convNet()), `nodes_to_exclude=${JSON.stringify(repaired.restored)}`],
  )
  expect((await runBackendAgreement({ ...gate, candidate: onFile(again) })).pass).toBe(true)
  expect((await runBackendAgreement({ ...gate, candidate: onFile(plainly) })).pass).toBe(false)
})
