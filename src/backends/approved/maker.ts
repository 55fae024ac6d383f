import { printable } from '../../base/text.ts'
import type { Abilities, Backend } from '../backend.ts'
import { cpuDevice } from '../cpu.ts'
import { describeDevice, type Device } from '../device.ts'
import { compareProvenance, provenanceOf } from '../provenance.ts'
import { describeAbilities } from '../recorded/answers.ts'
import type { ApprovedHeader } from './file.ts'

type MadeWith = Omit<ApprovedHeader, 'abilities'>

export async function makerOf(backend: Backend, device: Device | undefined): Promise<MadeWith> {
  return {
    backend: backend.name,
    made_by: await provenanceOf((await backend.identity?.()) ?? {}),
    processor: `${cpuDevice().name}, ${process.platform} ${process.arch}`,
    ...(device && { device }),
  }
}

export async function headerOf(backend: Backend, live: Abilities): Promise<ApprovedHeader> {
  return { ...(await makerOf(backend, live.device)), ...describeAbilities(live) }
}

/** Each is a clause, and the likeliest cause of other answers comes first. */
export function changesSince(then: MadeWith, now: MadeWith): string[] {
  const { changed } = compareProvenance(then.made_by, now.made_by)
  const compare = (what: string, old: string, current: string): void => {
    if (old !== current) changed.push(`the ${what} was ${printable(old, 100)}, and is now ${printable(current, 100)}`)
  }
  // The name of a CPU device is the processor's.
  if (then.device && now.device && (then.device.kind !== 'cpu' || now.device.kind !== 'cpu'))
    compare('device', describeDevice(then.device), describeDevice(now.device))
  compare('processor', then.processor, now.processor)
  if (changed.length === 0) compare("candidate's name", then.backend, now.backend)
  return changed
}
