import { defineConfig } from 'vitest/config'
import { modelGates } from '../../src/plugin/index.ts'
import { leftOut } from '../support/left-out.ts'

// Real models, one file at a time: each runtime takes every core.
export default defineConfig({
  plugins: [modelGates()],
  test: {
    include: ['tests/hub/**/*.test.ts'],
    maxWorkers: 1,
    reporters: ['default', leftOut],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
})
