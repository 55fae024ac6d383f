import { GateInputError } from '../../base/errors.ts'
import { is } from '../../base/options.ts'
import { formatCount, formatNumber, roundUp, table } from '../../base/text.ts'
import { resolveLimits } from '../../formats/calibration.ts'
import { describeAccuracy } from '../../gates/agreement/checks.ts'
import { type AgreementResult, runBackendAgreement } from '../../gates/agreement/gate.ts'
import type { Limits } from '../../kinds/distribution/limits.ts'
import { backendsFor, INPUT_FLAGS, readInputs } from '../agreement-inputs.ts'
import { defineCommand } from '../command.ts'
import { gateOutput } from '../gate-output.ts'

const { reference: referenceFlag, ...inputFlags } = INPUT_FLAGS

export default defineCommand({
  flags: {
    reference: referenceFlag,
    candidate: { value: 'MODEL', required: true, help: 'The model under test' },
    ...inputFlags,
    'max-probability-error': {
      value: 'X',
      as: 'number',
      rule: is.fraction,
      help: 'The largest error in a probability (default 0.02)',
    },
    'max-p99-error': {
      value: 'X',
      as: 'number',
      rule: is.fraction,
      help: "A limit on the 99th percentile of the cases' errors",
    },
    'max-mean-kl': { value: 'X', as: 'number', rule: is.nonNegative, help: 'A limit on the mean KL divergence' },
    'max-flip-rate': {
      value: 'X',
      as: 'number',
      rule: is.fraction,
      help: 'The share of choices that may flip (default 0)',
    },
    'tie-margin': {
      value: 'X',
      as: 'number',
      rule: is.fraction,
      help: 'A closer call than this is a near-tie (default 0)',
    },
    limits: { value: 'FILE', help: 'A file from model-gates calibrate. The flags above override it' },
    'max-latency-ratio': {
      value: 'X',
      as: 'number',
      rule: is.positive,
      help: "A limit on the candidate's time over the reference's",
    },
    'batch-size': { value: 'N', as: 'number', help: 'Also compare each case alone with itself in a batch of N' },
  },

  async run(flags, { signal }) {
    const given: Limits = {
      maxError: flags['max-probability-error'],
      maxP99Error: flags['max-p99-error'],
      maxMeanKl: flags['max-mean-kl'],
      maxFlipRate: flags['max-flip-rate'],
      tieMargin: flags['tie-margin'],
    }
    const overrides = Object.fromEntries(Object.entries(given).filter(([, limit]) => limit !== undefined))
    if (flags.texts && !flags.limits && Object.keys(overrides).length === 0) throw new GateInputError(TEXTS_NEED_LIMITS)
    const { reference, candidates } = backendsFor(flags, [flags.candidate])
    const result = await runBackendAgreement({
      reference,
      candidate: candidates[0]!,
      ...(await readInputs('model-gates agree', flags)),
      limits: { ...resolveLimits<Limits>(flags.limits ?? {}), ...overrides },
      maxLatencyRatio: flags['max-latency-ratio'],
      batchSize: flags['batch-size'],
      signal,
    })
    const { cases: _, ...shortJson } = result
    return { ...gateOutput(result, details(result)), shortJson }
  },
})

const TEXTS_NEED_LIMITS =
  'model-gates agree: --texts needs explicit limits. Typical for 8 bits: --max-flip-rate 0.06 --max-mean-kl 0.005 --max-probability-error 1'

function details(result: AgreementResult): string[] {
  if (result.checked === 0) return []
  const suites = result.suites.map(({ suite, checked, skipped, choice_agreement, max_probability_error: error }) => [
    suite,
    ...[checked, skipped, choice_agreement].map(formatCount),
    error === null ? '-' : String(roundUp(error, 3)),
  ])
  const times = (['reference', 'candidate'] as const).map((side) => [
    side,
    ...(['load', 'p50', 'p95', 'total_p50'] as const).map((figure) => {
      const ms = result[`${side}_${figure}_ms`]
      return ms === null ? '-' : formatNumber(ms, 3)
    }),
  ])
  return [
    ...table(['suite', 'checked', 'skipped', 'same choice', 'largest error'], suites),
    '',
    ...table(['ms', 'load', 'p50', 'p95', 'p50 with preparation'], times),
    ...(result.accuracy ? ['', `  ${describeAccuracy(result.accuracy)}`] : []),
  ]
}
