import { describeLongContextRecall, llamaCpp, probeModel } from '../../src/index.ts'

const { gguf: model } = await probeModel()

describeLongContextRecall('the probe recalls on the GPU what it does on the CPU', {
  gpu: true,
  // On lavapipe, llama.cpp answers wrongly after a batch of 260 tokens or more, and this gate is then red.
  backend: llamaCpp({ model, batchSize: 64 }),
  reference: llamaCpp({ model }),
  wording: 'probe',
  lengths: [700],
  depths: [0, 1],
  shortLength: 128,
})
