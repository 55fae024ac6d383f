import { agreementGate } from '../gates/agreement/gate.ts'
import type { AgreementOptions } from '../gates/agreement/options.ts'
import { describeGate } from './describe-gate.ts'

/**
 * Declares a gate that holds a candidate to a reference: the same choices, and probabilities within the limits.
 *
 * @example
 * describeBackendAgreement('int8 keeps decisions', {
 *   reference: onnx({ model: 'model.onnx' }),
 *   candidate: onnx({ model: 'model_quantized.onnx' }),
 *   cases: 'cases.jsonl',
 * })
 */
export function describeBackendAgreement(name: string, options: AgreementOptions): void {
  describeGate(agreementGate, name, options)
}
