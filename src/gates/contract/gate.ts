import { ABILITY_NAMES, type AbilityName } from '../../backends/abilities.ts'
import { isBackend } from '../../backends/backend.ts'
import { checkOptions, given, is } from '../../base/options.ts'
import type { Gate } from '../engine/gate.ts'
import { GATE_RULES } from '../engine/options.ts'
import type { ResultWith } from '../engine/result.ts'
import { runGate } from '../engine/run.ts'
import { type BackendContractOptions, DEFAULT_LIMITS, Ladder } from './ladder.ts'
import { SAMPLE_RULES } from './samples.ts'

interface ContractFigures {
  /** What the backend was found to have. */
  abilities: AbilityName[]
}

export type BackendContractResult = ResultWith<ContractFigures>

export const contractGate: Gate<BackendContractOptions, ContractFigures> = {
  kind: 'contract',
  plan(options, session) {
    checkOptions(
      'the backend contract',
      options,
      {
        ...GATE_RULES,
        backend: isBackend,
        abilities: is.listOf(is.oneOf(...ABILITY_NAMES)),
        samples: is.object,
        independent: is.boolean,
        maxError: is.fraction,
        maxRepeatError: is.fraction,
      },
      ['backend'],
    )
    checkOptions('the backend contract: samples', options.samples ?? {}, SAMPLE_RULES)
    const ladder = new Ladder(options, session)
    return {
      checks: ladder.rungs.map((rung) => ({
        name: rung.name,
        preparatory: rung.preparatory,
        run: () => ladder.report(rung),
      })),
      terms() {
        const { maxError, maxRepeatError } = { ...DEFAULT_LIMITS, ...given(options) }
        // What `abilities` leaves out shows as checks that are gone.
        return { settings: { maxError, maxRepeatError, abilities: undefined } }
      },
      findings: () => ({ figures: { abilities: ladder.found } }),
    }
  },
  view: () => [],
}

/** Checks a backend against the rules that every gate relies on. It needs no reference. */
export function runBackendContract(options: BackendContractOptions): Promise<BackendContractResult> {
  return runGate(contractGate, options)
}
