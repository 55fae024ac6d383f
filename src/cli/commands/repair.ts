import { resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { REPAIR_RULES, repairModel } from '../../diagnose/repair/index.ts'
import { agreementGate } from '../../gates/agreement/gate.ts'
import { defineCommand, numberFlag } from '../command.ts'
import { gateOutput } from '../gate-output.ts'
import { PAIR_FLAGS, readPairOptions, withoutCases } from '../pair-flags.ts'

const WHERE = 'model-gates repair'

export default defineCommand({
  flags: {
    ...PAIR_FLAGS,
    'out-model': { value: 'FILE', required: true, help: 'Where the repaired model goes, if one passes' },
    budget: numberFlag('N', REPAIR_RULES.budget, 'The most runs of the gate (default 60)'),
    margin: numberFlag(
      'X',
      REPAIR_RULES.margin,
      'The share of each limit that the search leaves unused (default 0.25)',
    ),
    'keep-differences': { help: 'Restore only what the gate needs, whatever else diff finds' },
  },

  async run(flags, { signal, outputs }) {
    const { 'out-model': out, budget, margin, 'keep-differences': keepDifferences = false } = flags
    if (outputs.some((path) => [resolve(out), resolve(`${out}.data`)].includes(resolve(path))))
      throw new GateInputError(`${WHERE}: --out is for the JSON result, and would write over the model of --out-model`)
    const options = await readPairOptions(WHERE, flags, [...outputs, out])
    const result = await repairModel({ ...options, out, budget, margin, keepDifferences, signal })
    // A release holds the mix to all that it holds a gate to.
    const asGate = gateOutput(result.gate ?? result.heldOut, agreementGate)
    return {
      pass: result.pass && asGate.pass,
      json: result,
      shortJson: { ...result, heldOut: withoutCases(result.heldOut), gate: withoutCases(result.gate) },
      summary: result.message,
      warnings: [
        ...(result.pass && result.nearReference ? result.message.split('\n', 1) : []),
        ...(result.pass && result.differences.length > 0 ? result.notes.slice(0, 1) : []),
        ...asGate.warnings!,
      ],
      failure: result.pass ? asGate.failure! : result.message.split('\n\n')[0]!,
    }
  },
})
