// What differs beyond quantization. The search is blind to it where no case reaches it.
import { sum } from '../../base/statistics.ts'
import type { ModelDifference } from '../../formats/diff/difference.ts'
import { compareFiles } from '../../gates/agreement/file-causes.ts'
import { idleLast } from '../../gates/agreement/idle-settings.ts'
import type { AgreementOptions } from '../../gates/agreement/options.ts'
import type { Mixer, Restorable } from './format.ts'

export interface FileDamage {
  parts: Restorable[]
  /** Why the files were not compared. */
  notes: string[]
  /** The weights and nodes among it that a mix lacks, if all of them are cheap. A setting may be meant, and stays. */
  cheapToAdd(restored: Restorable[]): Restorable[]
  leftBy(restored: Restorable[]): ModelDifference[]
}

/** Of the candidate's size. */
const CHEAP = 0.01

export async function damageOf(options: AgreementOptions, mixer: Mixer): Promise<FileDamage> {
  const found = await compareFiles(options, options.signal)
  options.signal?.throwIfAborted()
  const differences = found && 'differences' in found ? idleLast(found.differences, options) : []
  const places = new Map(differences.map((one) => [one, mixer.partsOf(one)]))
  const partsOf = (some: ModelDifference[]): Restorable[] => [...new Set(some.flatMap((one) => places.get(one)!))]
  const computing = partsOf(differences.filter(({ area }) => area === 'weights' || area === 'graph'))
  // Then the candidate was trained on, and to restore them would be to copy the reference.
  const isAnother = computing.length > Math.max(4, mixer.parts.length / 2)
  return {
    parts: partsOf(differences),
    notes: found && 'failure' in found ? [found.failure] : [],
    cheapToAdd(restored) {
      const lacking = computing.filter((part) => !restored.includes(part))
      return !isAnother && sum(lacking.map(({ bytes }) => bytes)) <= CHEAP * mixer.bytes.candidate ? lacking : []
    },
    leftBy: (restored) =>
      [...places].flatMap(([one, parts]) =>
        parts.length > 0 && parts.every((part) => restored.includes(part)) ? [] : one,
      ),
  }
}
