// What the main entry is in a page.
import { nodeOnly } from './base/node-only.ts'

export * from './core.browser.ts'
export { test } from './fixtures/page-test.ts'

const suite = (name: string): (() => never) =>
  nodeOnly(
    name,
    'Use the matchers here. Or declare it in a Node test, where onnx() and transformersJs() take browser: true.',
  )

export const describeBackendAgreement = suite('describeBackendAgreement')
export const describeBackendContract = suite('describeBackendContract')
export const describeLongContextRecall = suite('describeLongContextRecall')
export const describeSharedDocument = suite('describeSharedDocument')
export const describeCompression = nodeOnly('describeCompression', 'Use toRoundTripLosslessly here.')
