import { execFile } from 'node:child_process'
import { machine } from 'node:os'
import { promisify } from 'node:util'
import { cpuDevice } from '../../backends/cpu.ts'
import { instructionSets } from '../../backends/instruction-sets.ts'

export interface MachineFacts {
  processor: string
  machine: string
  /** Those that decide how int8 and 16-bit floats are computed. A result from an older release lacks them. */
  instruction_sets?: string[]
  /** These two are empty off a Mac. A Mac on its battery is slower, which explains odd timings. */
  macos: string
  power_audit_after_run: string
}

export async function machineFacts(): Promise<MachineFacts> {
  const ask = async (program: string, ...args: string[]): Promise<string> => {
    if (process.platform !== 'darwin') return ''
    const { stdout } = await promisify(execFile)(program, args).catch(() => ({ stdout: '' }))
    return stdout.trim()
  }
  return {
    processor: cpuDevice().name,
    machine: machine(),
    instruction_sets: await instructionSets(),
    macos: await ask('sw_vers', '-productVersion'),
    power_audit_after_run: await ask('pmset', '-g', 'batt'),
  }
}
