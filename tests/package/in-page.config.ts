import { playwright } from '@vitest/browser-playwright'
import { modelGates } from 'vitest-model-gates/plugin'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  plugins: [modelGates()],
  test: {
    include: ['in-page.test.ts'],
    browser: {
      enabled: true,
      headless: true,
      provider: playwright({ launchOptions: { executablePath: process.env.CHROMIUM } }),
      instances: [{ browser: 'chromium' }],
    },
  },
})
