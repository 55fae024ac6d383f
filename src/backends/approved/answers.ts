import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import { type AbilityName, factsIn } from '../abilities.ts'
import type { Abilities } from '../backend.ts'
import { dataKeys, type Entry, replaying } from '../recorded/answers.ts'
import { askedWith } from '../recorded/input.ts'
import type { Shelf } from '../recorded/outputs.ts'
import { entryOf, type ApprovedHeader, readApproved } from './file.ts'
import { questionOf } from './question.ts'

export const HOW_TO_APPROVE = 'run the agreement gate with -u, update: true or --update'

export const dataFolder = (path: string): string => `${resolve(path)}.data`

/** What a header says of its backend, for the gate that takes it as a reference. */
export function standingFor(header: ApprovedHeader): Abilities {
  const { device } = header
  return {
    ...factsIn(header),
    device: device && { ...device, name: `${device.name}, when approved` },
    replayed: true,
    unverified: [],
  }
}

/** Answers from the file, and from nothing else. `onUse` is told what made each answer. */
export async function openApproved(
  path: string,
  truncates: boolean,
  onUse: (header: ApprovedHeader) => void = () => {},
): Promise<Abilities> {
  const file = showPath(path)
  const { sections, damage } = await readApproved(path)
  if (damage) throw new GateInputError(`${file} is damaged: ${damage}. Restore it, or ${HOW_TO_APPROVE}.`)
  if (sections.length === 0) {
    throw new GateInputError(
      `there are no approved answers at ${file}. With a model that you trust as the candidate, ${HOW_TO_APPROVE}, and commit the file.`,
    )
  }
  const shelf: Shelf = { path, dataPath: (name) => join(dataFolder(path), name) }
  const holding = (key: string): (typeof sections)[number] | undefined => sections.find(({ lines }) => lines.has(key))

  async function find(call: AbilityName, args: unknown[]): Promise<Entry> {
    const { key, input } = await questionOf(call, args, truncates)
    const section = holding(key)
    if (!section) {
      const other = holding((await questionOf(call, args, !truncates)).key)
      const how = other ? ` ${truncates ? 'with' : 'without'} truncate` : ''
      throw new GateInputError(
        `${file} has no approved answer to ${call}(${input})${askedWith(call, args)}${how}. If the input is new or has changed, ${HOW_TO_APPROVE}, on a model that you trust.`,
      )
    }
    onUse(section.header)
    const entry = entryOf(section.lines.get(key)!)
    const lost = dataKeys(entry).find((name) => !existsSync(shelf.dataPath(name)))
    if (!lost) return entry
    throw new GateInputError(
      `${file}.data lacks ${lost}, the answer to ${call}(${input}). Commit that folder with the file.`,
    )
  }

  const holds = async (call: AbilityName, args: unknown[]): Promise<boolean> =>
    holding((await questionOf(call, args, truncates)).key) !== undefined
  const { header } = sections[0]!
  return { ...replaying(shelf, header.abilities, { find, holds }), ...standingFor(header) }
}
