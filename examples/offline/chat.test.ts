import { describeBackendAgreement, llamaCpp, probeModel } from 'vitest-model-gates'

const probe = await probeModel()

describeBackendAgreement('a Q8_0 KV cache keeps the conversations', {
  task: 'chat',
  reference: llamaCpp({ model: probe.gguf }),
  candidate: llamaCpp({ model: probe.gguf, kvType: 'q8_0' }),
  cases: 'examples/offline/conversations.jsonl',
  limits: { preset: '8-bit' },
})
