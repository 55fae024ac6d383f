import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { onnx, runBackendAgreement } from '../../src/core.ts'
import { joinParts } from '../../src/gates/merge.ts'
import { check, failedChecks, keptOpen } from '../support/backends.ts'
import { ROOT } from '../support/project.ts'

const rows = readFileSync(join(ROOT, 'examples', 'hub', 'cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
const cases = rows.map(({ state }) => state)
// The options' descriptions, such as "Where a parcel is", each of which suits some of the messages.
const queries = [...new Set<string>(rows.flatMap(({ options }) => options.map(([, description]) => description)))]

const [fp32, int8] = ['model.onnx', 'model_quantized.onnx'].map((file) =>
  keptOpen(onnx({ model: `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}`, threads: 1 })),
)
afterAll(() => Promise.all([fp32.release(), int8.release()]))
afterEach(() => void vi.unstubAllEnvs())

const gate = (more = {}): Promise<any> =>
  runBackendAgreement({ task: 'embed', reference: fp32, candidate: int8, cases, queries, ...more })

test('MiniLM in int8 moves vectors and search results, and three shards find the same', async () => {
  const whole = await gate()
  console.log(check(whole, 'search results').message)
  expect(failedChecks(whole)).toEqual(['keeps the vectors and the search results'])
  expect(whole.measured.minCosine).toSatisfy((cosine) => cosine > 0.95 && cosine < 0.995)
  expect(whole.measured.maxNormError).toBeLessThan(1e-6)
  for (const name of ['minOverlap', 'minOldIndexOverlap'])
    expect(whole.measured[name]).toSatisfy((overlap) => overlap > 0.8 && overlap < 1)
  // Rounding is no rotation, and no other order.
  expect(whole.verdict.message).not.toMatch(/rotated|another order|Only the/)

  const parts = []
  for (const index of [1, 2, 3]) {
    vi.stubEnv('MODEL_GATES_SHARD', `${index}/3`)
    parts.push(await gate())
  }
  expect(joinParts(parts)).toMatchObject({ pass: false, checks: whole.checks, verdict: whole.verdict })
})

test('limits that pass int8 still catch every planted fault', async () => {
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const { pass, strength } = await gate({ limits: { minCosine: 0.95, minOverlap: 0.8, minOldIndexOverlap: 0.8 } })
  expect(pass).toBe(true)
  expect(strength.faults.map(({ status }) => status)).toEqual(Array(6).fill('caught'))
})

test('a vector depends on its batch mates in dynamic int8, and not in fp32', async () => {
  const batched = (model) => gate({ reference: model, candidate: model, batchSize: 8 })
  expect(failedChecks(await batched(fp32))).toEqual([])
  const result = await batched(int8)
  console.log(check(result, 'batch').message)
  expect(failedChecks(result)).toEqual(['answers a case alone as it does in a batch'])
})
