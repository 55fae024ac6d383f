import { defineConfig } from 'vitest/config'
import { modelGates } from './src/plugin/index.ts'
import { leftOut } from './tests/support/left-out.ts'
import { projects } from './vitest.workspace.ts'

export default defineConfig({
  plugins: [modelGates()],
  test: { projects, reporters: ['default', leftOut], testTimeout: 180_000, hookTimeout: 180_000 },
})
