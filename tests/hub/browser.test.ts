import { beforeEach, expect, test } from 'vitest'
import { onnx, runBackendAgreement } from '../../src/core.ts'
import { failedChecks } from '../support/backends.ts'
import { needsBrowser, onSwiftShader } from '../support/browser.ts'

beforeEach(needsBrowser)

const model = 'hf:Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx'
function gate(entry: string) {
  onSwiftShader()
  return runBackendAgreement({
    task: 'embed',
    reference: onnx({ model, threads: 1 }),
    candidate: onnx({ model, browser: { entry } }),
    cases: ['A cat sleeps.', 'Reset my password'],
    limits: { minCosine: 0.99 },
    gpu: true,
  })
}

test("int8 MiniLM is red on WebGPU with onnxruntime-web 1.31.1's default import", async () => {
  const result = await gate('onnxruntime-web')
  expect(failedChecks(result)).toEqual(['keeps the vectors'])
  expect(result.measured.minCosine).toBeLessThan(0.3)
})

test('it is green with /webgpu, which notes the nodes that it leaves to WASM', async () => {
  const result = await gate('onnxruntime-web/webgpu')
  expect(failedChecks(result)).toEqual([])
  expect(result.pass).toBe(true)
  expect(result.notes.join()).toContain('MatMulInteger ran on WASM (36 of the nodes)')
})
