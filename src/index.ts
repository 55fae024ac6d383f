// For the matchers' types.
import './matchers/index.ts'

export * from './core.ts'
export { test } from './fixtures/test.ts'
export * from './suites/index.ts'
