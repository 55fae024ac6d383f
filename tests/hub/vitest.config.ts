import { defineConfig } from 'vitest/config'
import { modelGates } from '../../src/plugin/index.ts'
import { SAME_IN_CI } from '../support/environment.ts'
import { leftOut } from '../support/left-out.ts'

// Real models, one file at a time: each runtime takes every core.
export default defineConfig({
  plugins: [modelGates()],
  test: {
    include: ['tests/hub/**/*.test.ts'],
    env: SAME_IN_CI,
    maxWorkers: 1,
    reporters: ['default', leftOut],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
})
