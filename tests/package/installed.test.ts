// .ci/check-package copies this into an empty project that has installed the package, and no native peer.
import { createRequire } from 'node:module'
import { expect, test } from 'vitest'
import { defineBackend, describeBackendAgreement, onnx, runBackendAgreement } from 'vitest-model-gates'
import { compareChoice } from 'vitest-model-gates/core'

const cases = [{ suite: 'demo', index: 0, state: 'text', options: ['yes', 'no'] }]
const answering = (yes: number) =>
  defineBackend({ name: `yes at ${yes}`, open: () => ({ classify: () => ({ yes, no: 1 - yes }) }) })

describeBackendAgreement('installed gate', { reference: answering(0.9), candidate: answering(0.89), cases })

test('the matchers pass, and have types', async () => {
  expect([0.9, 0.1]).toAgreeOnChoice([0.8, 0.2])
  expect([0.9, 0.1]).not.toBeWithinProbability([0.8, 0.2], { maxError: 0.05 })
  expect(new Float32Array([1, 2])).toBeCloseToTensor(new Float32Array([1, 2]))
  expect('same text').toAgreeOnGeneration('same text')
  await expect(Promise.resolve([0.9, 0.1])).resolves.toAgreeOnChoice([0.8, 0.2])
  expect(compareChoice([0.1, 0.9], [0.8, 0.2]).pass).toBe(false)
})

export function refusedByTypes() {
  // @ts-expect-error There is no such limit.
  expect([0.9, 0.1]).toAgreeOnChoice([0.8, 0.2], { maxFlips: 1 })
}

test('a missing peer gives the command that installs it', async () => {
  const reference = onnx({ model: import.meta.filename })
  await expect(runBackendAgreement({ reference, candidate: reference, cases })).rejects.toThrow(
    /needs the package onnxruntime-node\. Install it: .* onnxruntime-node/,
  )
})

test("the report's schema is in the package", () => {
  expect(createRequire(import.meta.url)('vitest-model-gates/report.schema.json').required).toContain('verdict')
})
