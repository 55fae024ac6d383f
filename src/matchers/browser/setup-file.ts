// The plugin adds this file to a browser project's `setupFiles`. By its public name, the rest comes as one bundle from
// Vite's dependency optimiser. By a relative path, every test file would fetch a hundred modules.
import { setUpPage } from 'vitest-model-gates/internal/browser-setup'

await setUpPage()
