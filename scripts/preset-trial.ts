import { formatNumber } from '../src/base/text.ts'
import { type AgreementOptions, type Backend, runBackendAgreement } from '../src/core.ts'
import { type Preset, PRESET_NAMES } from '../src/tasks/presets.ts'

export type Trial = Omit<AgreementOptions, 'candidate'> & { forms: Partial<Record<Preset, Backend>> }

/** Holds each form to its preset, and prints its figures and the planted faults that the preset misses. */
export async function printTrial(name: string, { forms, ...options }: Trial): Promise<void> {
  process.env.MODEL_GATES_FAULTS = '1'
  for (const preset of PRESET_NAMES.filter((one) => forms[one])) {
    const result = await runBackendAgreement({ ...options, candidate: forms[preset]!, limits: { preset } })
    const figures = Object.entries(result.measured).map(([limit, figure]) => `${limit} ${formatNumber(figure!, 5)}`)
    const missed = result.strength?.faults.filter(({ status }) => status === 'missed').map((fault) => fault.name)
    const failure = result.checks.find(({ status }) => status === 'failed')?.message.split('\n')[0]
    console.log(`${name}, ${preset}: ${figures.join(', ')} on ${result.checked}`)
    console.log(`  ${failure ? `RED: ${failure}` : `misses ${missed?.join('; ') || 'nothing'}`}`)
  }
}
