import { describeLongContextRecall, llamaCpp, probeModel } from '../../src/index.ts'

const { gguf: model } = await probeModel()

describeLongContextRecall('the probe recalls on the GPU what it does on the CPU', {
  gpu: true,
  backend: llamaCpp({ model }),
  reference: llamaCpp({ model }),
  wording: 'probe',
  lengths: [700],
  depths: [0, 1],
  shortLength: 128,
})
