// The gate of the manual's page, run as a user runs it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { needsBrowser, SWIFTSHADER } from '../support/browser.ts'
import { project, ROOT, runVitest } from '../support/project.ts'

beforeEach(needsBrowser)

const gate = /```ts\r?\n([^]*?)\r?\n```/.exec(readFileSync(join(ROOT, 'docs/reference/browser.md'), 'utf8'))![1]
const runGate = (source: string) => runVitest(project({ 'web.test.ts': source }), [], SWIFTSHADER)

test("int8 MiniLM is red on WebGPU with onnxruntime-web 1.31.1's default import, in ten lines", async () => {
  expect(gate.split('\n').length).toBeLessThanOrEqual(10)
  const { code, output } = await runGate(gate)
  console.log(output)
  expect(code).toBe(1)
  expect(output).toContain('the cosine is below 0.99 (minCosine) in 2 of 2 vectors')
  expect(Number(/lowest cosine ([-\d.]+),/.exec(output)![1])).toBeLessThan(0.3)
})

test('it is green with /webgpu, and notes the nodes that are left to WASM', async () => {
  const { code, output } = await runGate(gate.replace('browser: true', "browser: { entry: 'onnxruntime-web/webgpu' }"))
  expect(output).toContain('MatMulInteger ran on WASM (36 of the nodes)')
  expect(code).toBe(0)
})
