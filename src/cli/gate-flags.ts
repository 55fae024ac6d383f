import { GateInputError } from '../base/errors.ts'
import { is } from '../base/options.ts'
import { loadLimits } from '../formats/calibration.ts'
import { type AgreementOptions, NAMED_TASKS } from '../gates/agreement/options.ts'
import type { Limits } from '../kinds/distribution/options.ts'
import { forcedText } from '../tasks/forced-text.ts'
import { type Preset, PRESET_NAMES } from '../tasks/presets.ts'
import { INPUT_FLAGS, readInputs } from './agreement-inputs.ts'
import { type Flag, type FlagValues, numberFlag } from './command.ts'
import { LIMIT_FLAGS, limitsIn } from './limit-flags.ts'

/** An agreement gate's flags, but for its candidate. */
export const GATE_FLAGS = {
  ...INPUT_FLAGS,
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
} as const satisfies Record<string, Flag>

/** The gate's options, but for its two sides. */
export async function readGateOptions(
  where: string,
  flags: FlagValues<typeof GATE_FLAGS>,
): Promise<Omit<AgreementOptions, 'reference' | 'candidate'>> {
  const overrides = limitsIn(where, flags, flags.texts ? forcedText : NAMED_TASKS[flags.task ?? 'classify']!)
  if (flags.preset && flags.limits) throw new GateInputError(`${where}: give either --preset or --limits`)
  if (flags.texts && !flags.limits && !flags.preset && Object.keys(overrides).length === 0)
    throw new GateInputError(`${where}: --texts needs explicit limits. Start from --preset port, 8-bit or 4-bit`)
  return {
    ...(await readInputs(where, flags)),
    limits: { ...loadLimits<Limits>(flags.limits ?? {}), preset: flags.preset as Preset | undefined, ...overrides },
    maxLatencyRatio: flags['max-latency-ratio'],
    batchSize: flags['batch-size'],
    sameTokens: flags['no-same-tokens'] ? false : undefined,
  }
}
