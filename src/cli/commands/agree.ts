import { agreementGate, runBackendAgreement } from '../../gates/agreement/gate.ts'
import { backendsFor, withCause } from '../agreement-inputs.ts'
import { defineCommand } from '../command.ts'
import { GATE_FLAGS, readGateOptions } from '../gate-flags.ts'
import { gateOutput } from '../gate-output.ts'

const { reference: referenceFlag, ...gateFlags } = GATE_FLAGS

export default defineCommand({
  flags: {
    reference: { ...referenceFlag, help: `${referenceFlag.help}. A .jsonl file holds approved answers` },
    candidate: { value: 'MODEL', required: true, help: 'The model under test' },
    update: { help: "Approve the candidate's answers: write them to the .jsonl file that --reference names" },
    ...gateFlags,
  },

  async run(flags, { signal }) {
    const options = await readGateOptions('model-gates agree', flags)
    const { reference, candidates } = backendsFor(flags, [flags.candidate])
    const result = await runBackendAgreement({ reference, candidate: candidates[0]!, ...options, signal })
    for (const skip of result.skipped) skip.reason = withCause(skip.reason, flags)
    const { cases: _, ...shortJson } = result
    return { ...gateOutput(result, agreementGate), shortJson }
  },
})
