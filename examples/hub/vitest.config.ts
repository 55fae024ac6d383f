import { defineConfig } from 'vitest/config'
import { modelGates } from 'vitest-model-gates/plugin'

export default defineConfig({
  plugins: [modelGates()],
  test: { include: ['examples/hub/*.test.ts'], reporters: ['verbose'], maxWorkers: 1, testTimeout: 900_000 },
})
