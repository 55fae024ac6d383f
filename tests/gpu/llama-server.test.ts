import { expect } from 'vitest'
import { llamaServer } from '../../src/backends/llama-server/index.ts'
import { probeModel, runBackendAgreement, test } from '../../src/index.ts'
import { checksWith } from '../support/backends.ts'
import { WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'

const probe = await probeModel({ gain: 0.5 })

test('llama-server proves its GPU, and its reference stays on the CPU', async ({ gpu, skip }) => {
  skip(...WITHOUT_LLAMA_SERVER)
  skip(gpu.kind === 'cpu', 'it needs a GPU')
  const backend = llamaServer({ model: probe.gguf, args: ['-t', 1, '-c', 1024, '--fit', 'off'] })
  const cases = probe.cases.slice(0, 2)
  const result = await runBackendAgreement({ gpu: true, reference: backend, candidate: backend, cases })
  expect(checksWith('failed', result)).toEqual([])
  const kinds = Object.fromEntries(result.backends.map(({ role, device }) => [role, device?.kind]))
  expect(kinds).toEqual({ reference: 'cpu', candidate: gpu.kind })
})
