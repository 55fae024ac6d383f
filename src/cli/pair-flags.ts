// What `explain` and `repair` share.
import { filesOfGate, refuseOverwrite } from '../diagnose/overwrite.ts'
import type { AgreementResult } from '../gates/agreement/gate.ts'
import type { AgreementOptions } from '../gates/agreement/options.ts'
import { backendsFor } from './agreement-inputs.ts'
import type { Flag, FlagValues } from './command.ts'
import { GATE_FLAGS, readGateOptions } from './gate-flags.ts'

const { reference, ...gateFlags } = GATE_FLAGS

export const PAIR_FLAGS = {
  reference,
  candidate: { value: 'MODEL', required: true, help: 'The model under test' },
  ...gateFlags,
} as const satisfies Record<string, Flag>

/** It refuses `outputs` that are among the files that the flags name. */
export async function readPairOptions(
  where: string,
  flags: FlagValues<typeof PAIR_FLAGS>,
  outputs: string[],
): Promise<AgreementOptions> {
  const gate = await readGateOptions(where, flags)
  const { reference, candidates } = backendsFor(flags, [flags.candidate])
  const options = { ...gate, reference, candidate: candidates[0]! }
  const named = [flags.reference, flags.texts, flags.limits, flags.options].flatMap((one) => one ?? [])
  await refuseOverwrite(where, outputs, [...(await filesOfGate(options)), ...named])
  return options
}

/** For standard output. */
export const withoutCases = (result: AgreementResult | null): object | null => result && { ...result, cases: undefined }
