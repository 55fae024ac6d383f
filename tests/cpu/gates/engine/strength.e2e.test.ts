import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import {
  type GateResult,
  llamaCpp,
  onnx,
  probeModel,
  runBackendAgreement,
  runCompression,
  runLongContextRecall,
  runSharedDocument,
} from '../../../../src/core.ts'
import { builtInScenario } from '../../../../src/gates/shared-document/built-in.ts'
import { seededCases, seededClassifier, shift } from '../../../support/classifiers.ts'
import { project, runVitest } from '../../../support/project.ts'
import { copyValues, scripted } from '../recall/scripted.ts'

beforeEach(() => void vi.stubEnv('MODEL_GATES_FAULTS', '1'))
afterEach(() => void vi.unstubAllEnvs())

const probe = await probeModel({ gain: 0.5 })
const named = ({ strength }: GateResult, status: string) =>
  strength!.faults.filter((one) => one.status === status).map(({ name }) => name)
const SOFT_FAULTS = ['a temperature of 1.5', 'probabilities rounded to tenths']

describe('agreement', () => {
  const reference = seededClassifier('reference')
  const options = { reference, candidate: reference, cases: seededCases(30) }

  test('the default limits catch all five faults, and no model runs again', async () => {
    const calls = vi.fn((values) => values)
    const result = await runBackendAgreement({ ...options, candidate: seededClassifier('counted', calls) })
    expect(result).toMatchObject({ pass: true, strength: { weak: false } })
    expect(named(result, 'caught')).toEqual(['NaN', 'swapped labels', 'swapped rows', ...SOFT_FAULTS])
    expect(calls).toHaveBeenCalledTimes(31)
  })

  test('maxError: 0.5 is weak, and still passes', async () => {
    const result = await runBackendAgreement({ ...options, limits: { maxError: 0.5 } })
    expect(result).toMatchObject({ pass: true, strength: { weak: true } })
    expect(named(result, 'missed')).toContain('a temperature of 1.5')
  })

  test('a fault that changes nothing is neither caught nor missed', async () => {
    expect(named(await runBackendAgreement({ ...options, cases: seededCases(1) }), 'not-run')).toEqual(['swapped rows'])
  })

  test('faults go into the logits of forced text', async () => {
    const side = onnx({ model: probe.onnx, tokenizer: probe.tokenizer, threads: 1 })
    const run = (limits: any) =>
      runBackendAgreement({ reference: side, candidate: side, texts: probe.texts.slice(0, 1), limits })
    expect(named(await run({ maxError: 0.001 }), 'caught')).toHaveLength(5)
    expect(named(await run({ maxError: false }), 'missed')).toEqual(SOFT_FAULTS)
  })

  test('a red gate, or one that was not asked, has no strength', async () => {
    expect(
      (await runBackendAgreement({ ...options, candidate: seededClassifier('off', (row) => shift(row, 0.1)) }))
        .strength,
    ).toBeUndefined()
    vi.stubEnv('MODEL_GATES_SHARD', '1/2')
    await expect(runBackendAgreement(options)).rejects.toThrow('needs whole gates')
    vi.unstubAllEnvs()
    expect((await runBackendAgreement(options)).strength).toBeUndefined()
  })
})

describe('shared document', () => {
  const real = llamaCpp({ model: probe.gguf, threads: 1 })
  // Its answers are soft: rounding a sure one to tenths would stay within any limit.
  const options = {
    backend: real,
    scenarios: [{ ...builtInScenario('probe-support', undefined), expected: undefined }],
  }

  test('every fault is caught, from the recorded answers', async () => {
    let calls = 0
    const open = async (context: any) => {
      const abilities = await real.open(context)
      return { ...abilities, answer: (request: any) => (calls++, abilities.answer!(request)) }
    }
    const result = await runSharedDocument({ ...options, backend: { name: 'counted', open } })
    const inAnswers = ['NaN', 'swapped labels', 'swapped rows', ...SOFT_FAULTS, 'a stale cache']
    const inReplies = [
      'garbage after the first word',
      'a reply that ends after its first word',
      'a cache that never hits',
    ]
    expect(named(result, 'caught')).toEqual([...inAnswers, ...inReplies])

    const withFaults = calls
    vi.unstubAllEnvs()
    await runSharedDocument({ ...options, backend: { name: 'counted', open } })
    expect(calls).toBe(2 * withFaults)
  })

  test('a wide limit with only the agreement check is weak', async () => {
    const result = await runSharedDocument({ ...options, limits: { maxError: 0.5 }, checks: ['agreement'] })
    expect(named(result, 'missed')).toEqual(expect.arrayContaining([...SOFT_FAULTS, 'a stale cache']))
  })
})

test('compression catches a flipped bit and a lost byte', async () => {
  const result = await runCompression({ selfTest: true, codecs: ['gzip6', 'planes'], threads: 1 })
  expect(named(result, 'caught')).toEqual(['a flipped bit', 'a lost byte'])
})

test('recall is weak when no needle stands in the front half', async () => {
  const options = { backend: scripted(copyValues), lengths: [2000] }
  expect((await runLongContextRecall(options)).strength).toMatchObject({ weak: false, faults: [{ status: 'caught' }] })
  expect((await runLongContextRecall({ ...options, depths: [0.9, 1] })).strength).toMatchObject({ weak: true })
})

test('a run of Vitest names the weak gate and what it lets through, and stays green', async () => {
  const folder = project({
    'weak.test.ts': `import { defineBackend, describeBackendAgreement } from 'vitest-model-gates'
const side = defineBackend({ name: 'side', open: () => ({ classify: ({ state }) => state }) })
const cases = [[0.83, 0.17], [0.26, 0.74]].map((state) => ({ state, options: ['a', 'b'] }))
describeBackendAgreement('too wide', { reference: side, candidate: side, cases, limits: { maxError: 0.5 } })`,
  })
  const { code, output } = await runVitest(folder, [], { MODEL_GATES_FAULTS: '1' })
  expect(output).toMatch(/weak.*too wide.*a temperature of 1.5/)
  expect(code).toBe(0)
})
