import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { InferenceSession, Tensor } from 'onnxruntime-node'
import { expect, test } from 'vitest'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { seededRandom } from '../../src/base/random.ts'
import { explainDisagreement, onnx, repairModel } from '../../src/core.ts'
import { FAULT_KINDS, plantFault } from '../support/graph-faults.ts'
import { ROOT, scratch } from '../support/project.ts'

const REPOSITORY = 'hf:Xenova/all-MiniLM-L6-v2'
const [FP32, INT8] = ['model.onnx', 'model_quantized.onnx'].map((file) => `${REPOSITORY}/onnx/${file}`)
const cases = join(ROOT, 'examples', 'hub', 'cases.jsonl')
const gate = {
  reference: onnx({ model: FP32 }),
  candidate: onnx({ model: INT8 }),
  cases,
  limits: { maxMeanKl: 0.002, maxError: false, maxFlipRate: false },
} as const

test('int8 MiniLM: the worst node is named, among the others that matter', async () => {
  const { causes, nodes } = await explainDisagreement(gate)
  expect(nodes).toHaveLength(39)
  expect(causes[0].node).toBe('/encoder/layer.0/output/dense/MatMul')
  expect(causes.length).toBeGreaterThan(5)
  expect(causes.every(({ stage }) => stage === 'nodes')).toBe(true)
})

test('int8 MiniLM is repaired to a mean KL of 0.002 in 40 MB and 60 evaluations, and runs in plain ONNX Runtime', async () => {
  const out = join(scratch(), 'repaired.onnx')
  const result = await repairModel({ ...gate, out })
  expect(result).toMatchObject({
    pass: true,
    heldOut: { pass: true, checked: 60 },
    gate: { checked: 120 },
    bytes: statSync(out).size,
  })
  expect(result.heldOut.measured.maxMeanKl).toBeLessThanOrEqual(0.002)
  // Which nodes are needed turns on how int8 rounds, and 40 MB has been measured with AVX2 alone.
  const isMeasured = result.heldOut.instruction_sets!.join() === 'avx,avx2,f16c,fma,sse4_1'
  expect(result.bytes).toBeLessThanOrEqual(isMeasured ? 40e6 : 0.6 * statSync(await resolveModelFile(FP32)).size)
  expect(result.evaluations).toBeLessThanOrEqual(60)
  expect(result.recipe.values).toEqual(result.restored)

  const row = (...ids: number[]) => new Tensor('int64', BigInt64Array.from(ids, BigInt), [1, ids.length])
  const feeds = {
    input_ids: row(101, 7592, 2088, 102),
    attention_mask: row(1, 1, 1, 1),
    token_type_ids: row(0, 0, 0, 0),
  }
  const statesOf = async (path: string) => {
    const session = await InferenceSession.create(path, { intraOpNumThreads: 1 })
    const { last_hidden_state } = await session.run(feeds)
    await session.release()
    return last_hidden_state
  }
  expect(await statesOf(out)).toBeCloseToTensor(await statesOf(await resolveModelFile(FP32)), {
    atol: false,
    maxNmse: 0.02,
  })
})

// This export has no attribute that the faults change.
test.for(FAULT_KINDS.filter((kind) => kind !== 'attribute'))('a fault in MiniLM comes first: %s', async (kind) => {
  const model = join(scratch(), 'broken.onnx')
  const { node, weight } = await plantFault(await resolveModelFile(FP32), model, kind, seededRandom(kind))
  const texts = readFileSync(cases, 'utf8')
    .split('\n', 4)
    .map((line) => JSON.parse(line).state)
  const sides = { reference: gate.reference, candidate: onnx({ model, tokenizer: REPOSITORY }) }
  const { pass, causes } = await explainDisagreement({
    ...sides,
    task: 'embed',
    cases: texts,
    limits: { minCosine: 0.999999 },
  })
  expect(pass).toBe(false)
  expect(causes[0]).toMatchObject({ where: expect.stringContaining(weight ?? node), share: expect.closeTo(1, 1) })
})
