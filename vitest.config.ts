import { defineConfig } from 'vitest/config'
import { modelGates } from './src/plugin/index.ts'
import { projects } from './vitest.workspace.ts'

export default defineConfig({
  plugins: [modelGates()],
  test: { projects, testTimeout: 180_000, hookTimeout: 180_000 },
})
