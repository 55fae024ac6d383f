import { agreementGate } from '../gates/agreement/gate.ts'
import type { AgreementOptions } from '../gates/agreement/options.ts'
import { compressionGate } from '../gates/compression/gate.ts'
import type { CompressionOptions } from '../gates/compression/options.ts'
import { contractGate } from '../gates/contract/gate.ts'
import type { BackendContractOptions } from '../gates/contract/ladder.ts'
import type { Gate } from '../gates/engine/gate.ts'
import { recallGate } from '../gates/recall/gate.ts'
import type { LongContextRecallOptions } from '../gates/recall/options.ts'
import type { RecallFigures } from '../gates/recall/result.ts'
import { sharedDocumentGate } from '../gates/shared-document/gate.ts'
import type { SharedDocumentOptions } from '../gates/shared-document/options.ts'
import { terminalView } from '../report/terminal.ts'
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

/** Holds a backend's shared-document path against fresh, one-at-a-time evaluation. Each check is one named test. */
export function describeSharedDocument(name: string, options: SharedDocumentOptions): void {
  describeGate(sharedDocumentGate, name, options)
}

/** One test for each codec: it gives back every byte of the model's tensors, and of the edge inputs. */
export function describeCompression(name: string, options: CompressionOptions): void {
  describeGate(compressionGate, name, options)
}

/** The gate, with its grid and cost table printed under its last test. */
const printingGate: Gate<LongContextRecallOptions, RecallFigures> = {
  ...recallGate,
  plan(options, session) {
    const plan = recallGate.plan(options, session)
    const last = plan.checks.at(-1)!
    const run = async (): ReturnType<typeof last.run> => {
      const outcome = await last.run()
      console.log(terminalView(recallGate.view(plan.findings().figures)))
      return outcome
    }
    return { ...plan, checks: plan.checks.with(-1, { ...last, run }) }
  },
}

/** Declares a suite that checks up to what length a model recalls a fact, and prints what serving each length costs. */
export function describeLongContextRecall(name: string, options: LongContextRecallOptions): void {
  describeGate(printingGate, name, options)
}

/** A ladder of tests for a backend, with no reference needed. The lowest failing rung says what to write next. */
export function describeBackendContract(name: string, options: BackendContractOptions): void {
  describeGate(contractGate, name, options)
}
