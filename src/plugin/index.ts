import { extname } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vitest/config'
import type { VitestPluginContext } from 'vitest/node'
import { gpuSettings } from '../backends/device.ts'

const SETUP_FILE = fileURLToPath(new URL(`../matchers/setup${extname(import.meta.url)}`, import.meta.url))

/** Registers the matchers, the `gpu` tag and the reporter. */
export function modelGates(): Plugin {
  return {
    name: 'vitest-model-gates',
    // This fires once for each project, and setup files from `config()` would miss inline projects on Vitest 5.
    configureVitest({ project }: VitestPluginContext) {
      gpuSettings()
      const { setupFiles, tags } = project.config
      if (!setupFiles.includes(SETUP_FILE)) setupFiles.push(SETUP_FILE)
      if (!tags.some(({ name }) => name === 'gpu')) tags.push({ name: 'gpu', description: 'Runs only with GPU_TEST=1' })
    },
  }
}
