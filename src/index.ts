import './matchers/index.ts'

export * from './core.ts'
export { test } from './fixtures/test.ts'
export * from './suites/backend-agreement.ts'
export * from './suites/shared-document.ts'
export * from './suites/compression.ts'
export * from './suites/long-context-recall.ts'
export * from './suites/backend-contract.ts'
