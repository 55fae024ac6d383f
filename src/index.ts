// For the matchers' types.
import './matchers/index.ts'

export * from './core.ts'
export { test } from './fixtures/test.ts'
export { describeBackendAgreement } from './suites/backend-agreement.ts'
export { describeSharedDocument } from './suites/shared-document.ts'
export { describeCompression } from './suites/compression.ts'
export { describeLongContextRecall } from './suites/long-context-recall.ts'
export { describeBackendContract } from './suites/backend-contract.ts'
