import { expect, test } from 'vitest'
import { defineBackend, describeSharedDocument, llamaCpp, probeModel, runSharedDocument } from 'vitest-model-gates'

const probe = await probeModel()
const backend = llamaCpp({ model: probe.gguf })

describeSharedDocument("llama.cpp's prefix cache", { backend, scenarios: probe.scenarios })

test('a cache that goes by the start of a document serves a stale one', async () => {
  const careless = defineBackend({
    name: 'careless cache',
    async open(context) {
      const real = await backend.open(context)
      const documents = new Map<string, unknown>()
      return {
        ...real,
        answer(request) {
          if (request.mode === 'sequential') return real.answer!(request)
          const key = String(request.state).slice(0, 32)
          if (!documents.has(key)) documents.set(key, request.state)
          return real.answer!({ ...request, state: documents.get(key) })
        },
      }
    },
  })
  const { checks } = await runSharedDocument({ backend: careless, scenarios: ['probe-support'] })
  const red = checks.filter(({ status }) => status === 'failed')
  for (const { name, message } of red) console.log(`${name}: ${message}`)
  expect(red.map(({ name }) => name)).toEqual(['probe support message: a second document gets its own answers'])
})
