// What a project in Vitest's browser mode needs of the plugin.
import type { ViteUserConfig } from 'vitest/config'
import type { BrowserCommand } from 'vitest/node'
import { COMMAND, type PageRequests } from '../matchers/browser/protocol.ts'

const command: BrowserCommand<[keyof PageRequests, string]> = async (...args) =>
  (await import('./browser-command.ts')).answerPage(...args)

/** Vite finds the imports of a test file by itself, but not those of a setup file in node_modules. */
export const browserConfig = (): ViteUserConfig => ({
  optimizeDeps: { include: ['vitest-model-gates/internal/browser-setup'] },
  test: { browser: { commands: { [COMMAND]: command } } },
})
