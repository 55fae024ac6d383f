// Files from ONNX Runtime's own quantizers, explained, repaired, and quantized again by the recipe.
import { expect, test } from 'vitest'
import { explainDisagreement, repairModel, runBackendAgreement } from '../../../src/core.ts'
import { readOnnx } from '../../../src/formats/onnx/read.ts'
import type { OnnxGraph } from '../../../src/formats/onnx/write.ts'
import { type Form, quantize, withoutQuantizers } from '../../support/quantize.ts'
import { convNet, gatedDecoder, networkFile, onFile, sentences, withWeight } from '../../support/small-networks.ts'

const lacking = withoutQuantizers()

/** A few large values stretch the grid of a weight. */
const withOutliers = withWeight(gatedDecoder(), 'layer1/gate.weight', (value, at) => (at % 100 === 0 ? 100 : value))
/** A normalisation follows, so only a type that cannot hold the weight minds its scale. */
const withScale = (scale: number) => withWeight(gatedDecoder(), 'layer1/in.weight', (value) => value * scale)

const FORMS: [form: Form, graph: OnnxGraph, node: string, maxMeanKl: number, said: string, option: string][] = [
  ['dynamic', withOutliers, 'MatMul:layer1/gate', 3e-4, 'MatMulInteger', 'nodes_to_exclude'],
  ['qdq', withOutliers, 'MatMul:layer1/gate', 1e-3, 'quantized', 'nodes_to_exclude'],
  ['nbits', gatedDecoder(), 'MatMul:logits', 3e-3, 'MatMulNBits', 'nodes_to_exclude'],
  ['float16', withScale(1e-6), 'MatMul:layer1/in', 1e-4, 'in float16', 'node_block_list'],
]

test.for(FORMS)('%s: the worst node is named, restored, and spared by the recipe', async (row, { skip }) => {
  skip(...lacking)
  const [form, graph, node, maxMeanKl, said, option] = row
  const source = await networkFile(graph)
  const [quantized] = quantize([form, source])
  const gate = {
    reference: onFile(source),
    texts: sentences(8),
    limits: { maxMeanKl, maxError: false, maxFlipRate: false },
  } as const

  const { pass, causes, figure, nodes } = await explainDisagreement({ ...gate, candidate: onFile(quantized) })
  expect({ pass, figure }).toEqual({ pass: false, figure: 'maxMeanKl' })
  expect(causes[0]).toMatchObject({ node, evidence: expect.stringContaining(said) })
  expect(causes[0].share).toBeGreaterThan(0.5)
  expect(nodes.at(-1)!.reached).toBeGreaterThan(nodes.at(-1)!.added!)

  const repaired = await repairModel({ ...gate, candidate: onFile(quantized), out: `${source}.mix.onnx` })
  expect(repaired).toMatchObject({ pass: true, recipe: { option } })
  expect(repaired.restored).toContain(node)
  const [again] = quantize([form, source, repaired.recipe.text])
  const result = await runBackendAgreement({ ...gate, candidate: onFile(again) })
  expect(result.pass).toBe(true)
  expect((await readOnnx(again)).bytes / repaired.bytes).toBeCloseTo(1, 1)
})

test('a node that overflows only when it is cut out is a note, and no cause', async ({ skip }) => {
  skip(...lacking)
  const source = await networkFile(withScale(2e4))
  const [half] = quantize(['float16', source])
  const limits = { maxMeanKl: 1e-9, maxError: false, maxFlipRate: false } as const
  const found = await explainDisagreement({
    reference: onFile(source),
    candidate: onFile(half),
    texts: sentences(3),
    limits,
  })
  skip(found.gate!.measured.maxMeanKl === undefined, 'this processor computes in float16')
  expect(found.pass).toBe(false)
  expect(found.causes.map(({ node }) => node)).not.toContain('CumSum:layer1/state')
  expect(found.notes.join()).toMatch(/CumSum:layer1\/state.* would break the outputs alone/)
})

test('the recipe spares a Gemm, which the dynamic quantizer renames, and says when little is saved', async ({
  skip,
}) => {
  skip(...lacking)
  const source = await networkFile(convNet())
  const [quantized] = quantize(['dynamic', source])
  const gate = { reference: onFile(source), task: 'run', limits: { atol: false, maxNmse: 1e-9 } } as const
  const repaired = await repairModel({ ...gate, candidate: onFile(quantized), out: `${source}.mix.onnx` })
  expect(repaired).toMatchObject({ pass: true, nearReference: true })
  expect(repaired.message).toMatch(/^Nothing much smaller than the reference was found to pass/)

  const [again, plainly] = quantize(
    ['dynamic', source, repaired.recipe.text],
    ['dynamic', await networkFile(convNet()), `nodes_to_exclude=${JSON.stringify(repaired.restored)}`],
  )
  expect((await runBackendAgreement({ ...gate, candidate: onFile(again) })).pass).toBe(true)
  expect((await runBackendAgreement({ ...gate, candidate: onFile(plainly) })).pass).toBe(false)
})
