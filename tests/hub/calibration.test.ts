import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { type Backend, calibrate, llamaCpp, onnx, python, runBackendAgreement } from '../../src/core.ts'
import { answeringOnce, checksWith, keptOpen } from '../support/backends.ts'
import { ROOT } from '../support/project.ts'
import { without } from '../support/python.ts'

const example = (name: string) => join(ROOT, 'examples', 'hub', name)

async function calibratedGateHolds(reference: Backend, candidate: Backend, inputs: object) {
  const limits = await calibrate({ reference, candidates: [candidate], ...inputs })
  console.log(limits.message)
  expect(limits.pass).toBe(true)

  // The calibration has run the reference again and again. Here only the candidate is, in each of the 20 runs.
  const sides = { reference: answeringOnce(reference), candidate: keptOpen(candidate) }
  onTestFinished(async () => {
    vi.unstubAllEnvs()
    await Promise.all([sides.reference.release(), sides.candidate.release()])
  })
  for (let run = 1; run <= 20; run++) {
    if (run === 20) vi.stubEnv('MODEL_GATES_FAULTS', '1')
    const result = await runBackendAgreement({ ...sides, ...inputs, limits })
    expect(checksWith('failed', result)).toEqual([])
    expect(result.pass).toBe(true)
    if (run === 20) expect(result.strength!.faults.map(({ status }) => status)).toEqual(Array(5).fill('caught'))
  }
  expect(
    (await runBackendAgreement({ ...sides, ...inputs, limits: { maxError: 0.5, tieMargin: limits.limits!.tieMargin } }))
      .strength!.weak,
  ).toBe(true)
}

test('SmolLM2 in F16 against F32: 20 green runs, and all five faults caught', async () => {
  const [reference, candidate] = [
    llamaCpp({ model: await smolLm2Gguf('F32') }),
    llamaCpp({ model: await smolLm2Gguf('F16') }),
  ]
  await calibratedGateHolds(reference, candidate, {
    texts: readFileSync(example('texts.txt'), 'utf8')
      .split(/(?<=\.) /)
      .slice(0, 2),
  })
})

test('MiniLM in ONNX against PyTorch: 20 green runs, and all five faults caught', async ({ skip }) => {
  skip(...without('torch', 'transformers'))
  const reference = python.transformers({ model: 'hf:sentence-transformers/all-MiniLM-L6-v2' })
  await calibratedGateHolds(reference, onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx' }), {
    cases: example('cases.jsonl'),
  })
})
