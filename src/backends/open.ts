import { GateInputError, isRecord } from '../base/errors.ts'
import { describeValue, printable } from '../base/text.ts'
import type { Abilities, Backend, OpenContext } from './backend.ts'
import { proveDevice } from './device.ts'
import { servedBy } from './top-tokens.ts'

/** Opens a backend and proves its device. On any failure, what was loaded is released. */
export async function openBackend(backend: Backend, context: OpenContext): Promise<Abilities> {
  const abilities: unknown = await backend.open(context)
  if (!isRecord(abilities)) {
    const got = describeValue(abilities)
    throw new GateInputError(`${printable(backend.name)}: open() must return an object of abilities, not ${got}`)
  }
  const opened = abilities as Abilities
  try {
    context.signal.throwIfAborted()
    proveDevice(backend.name, context.device, opened.device)
  } catch (error) {
    await opened.close?.()
    throw error
  }
  return opened
}

export type WithAbilities<Name extends keyof Abilities> = Abilities & Required<Pick<Abilities, Name>>

/** Narrows to the abilities that a gate needs, or says which are missing. `who` is as in "the candidate (int8)". */
export function needAbilities<Name extends keyof Abilities>(
  who: string,
  abilities: Abilities,
  ...names: Name[]
): WithAbilities<Name> {
  const missing = names.filter((name) => abilities[servedBy(abilities, name)] === undefined)
  const why: unknown = missing.map((name) => abilities.abilityNotes?.[name]).find(Boolean)
  const hasTop = missing.join() === 'scoreTokens' && abilities.topTokens !== undefined
  const hint = hasTop
    ? '. It has top tokens, so give topTokens: 256.'
    : typeof why === 'string'
      ? `. ${printable(why, 500)}`
      : ''
  if (missing.length > 0) throw new GateInputError(`${who} lacks what this gate needs: ${missing.join(', ')}${hint}`)
  return abilities as WithAbilities<Name>
}

/** Releases every backend that opened, and runs every cleanup, even when one of them throws. */
export async function closeAll(opening: Promise<Abilities>[], cleanups: (() => unknown)[] = []): Promise<void> {
  const results = await Promise.allSettled([
    ...opening.map(async (one) => (await one.catch(() => undefined))?.close?.()),
    ...cleanups.map(async (cleanup) => cleanup()),
  ])
  for (const result of results) if (result.status === 'rejected') throw result.reason
}
