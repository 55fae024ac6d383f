import { defineConfig } from 'vitest/config'
import { modelGates } from './src/plugin/index.ts'
import { SAME_IN_CI } from './tests/support/environment.ts'
import { leftOut } from './tests/support/left-out.ts'
import { projects } from './vitest.workspace.ts'

export default defineConfig({
  plugins: [modelGates()],
  test: { env: SAME_IN_CI, projects, reporters: ['default', leftOut], testTimeout: 180_000, hookTimeout: 180_000 },
})
