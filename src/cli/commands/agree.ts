import { GateInputError } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { loadLimits } from '../../formats/calibration.ts'
import { agreementGate, runBackendAgreement } from '../../gates/agreement/gate.ts'
import { NAMED_TASKS } from '../../gates/agreement/options.ts'
import type { Limits } from '../../kinds/distribution/options.ts'
import { forcedText } from '../../tasks/forced-text.ts'
import { type Preset, PRESET_NAMES } from '../../tasks/presets.ts'
import { backendsFor, INPUT_FLAGS, readInputs, withCause } from '../agreement-inputs.ts'
import { defineCommand, numberFlag } from '../command.ts'
import { gateOutput } from '../gate-output.ts'
import { LIMIT_FLAGS, limitsIn } from '../limit-flags.ts'

const { reference: referenceFlag, ...inputFlags } = INPUT_FLAGS

export default defineCommand({
  flags: {
    reference: { ...referenceFlag, help: `${referenceFlag.help}. A .jsonl file holds approved answers` },
    candidate: { value: 'MODEL', required: true, help: 'The model under test' },
    update: { help: "Approve the candidate's answers: write them to the .jsonl file that --reference names" },
    ...inputFlags,
    preset: {
      value: PRESET_NAMES.join('|'),
      rule: is.oneOf(...PRESET_NAMES),
      help: 'Measured starting limits, which the flags below override',
    },
    ...LIMIT_FLAGS,
    limits: { value: 'FILE', help: 'A file from model-gates calibrate. The flags above override it' },
    'max-latency-ratio': numberFlag('X', is.positive, "A limit on the candidate's time over the reference's"),
    'no-same-tokens': { help: 'The two sides may read other tokens for a case' },
    'batch-size': { value: 'N', as: 'number', help: 'Also compare each case alone with itself in a batch of N' },
  },

  async run(flags, { signal }) {
    const overrides = limitsIn(
      'model-gates agree',
      flags,
      flags.texts ? forcedText : NAMED_TASKS[flags.task ?? 'classify']!,
    )
    if (flags.preset && flags.limits) throw new GateInputError('model-gates agree: give either --preset or --limits')
    if (flags.texts && !flags.limits && !flags.preset && Object.keys(overrides).length === 0)
      throw new GateInputError(TEXTS_NEED_LIMITS)
    const { reference, candidates } = backendsFor(flags, [flags.candidate])
    const result = await runBackendAgreement({
      reference,
      candidate: candidates[0]!,
      ...(await readInputs('model-gates agree', flags)),
      limits: { ...loadLimits<Limits>(flags.limits ?? {}), preset: flags.preset as Preset | undefined, ...overrides },
      maxLatencyRatio: flags['max-latency-ratio'],
      batchSize: flags['batch-size'],
      sameTokens: flags['no-same-tokens'] ? false : undefined,
      signal,
    })
    for (const skip of result.skipped) skip.reason = withCause(skip.reason, flags)
    const { cases: _, ...shortJson } = result
    return { ...gateOutput(result, agreementGate), shortJson }
  },
})

const TEXTS_NEED_LIMITS = 'model-gates agree: --texts needs explicit limits. Start from --preset port, 8-bit or 4-bit'
