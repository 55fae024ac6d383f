import { abilitiesWhere, type AbilityName, has } from '../backends/abilities.ts'
import type { Abilities, Backend } from '../backends/backend.ts'
import { servedModels } from '../backends/served-model.ts'
import { isRecord } from '../base/errors.ts'
import { override } from '../gates/engine/tape.ts'

type AnyCall = (...args: unknown[]) => unknown

const STREAMS: AbilityName[] = ['scoreTokens', 'topTokens']

/** The abilities, with `change` around each that gives the model's outputs, and with `others` in place of their own. */
export function aroundOutputs(
  abilities: Abilities,
  change: (call: AnyCall, ability: { name: AbilityName; streams: boolean }) => AnyCall,
  others: Abilities = {},
): Abilities {
  // The gate refuses that in its own words.
  if (!isRecord(abilities as unknown)) return abilities
  const names = abilitiesWhere(({ givesOutputs }) => givesOutputs).filter((name) => has(abilities, name))
  const changed = names.map((name) => [
    name,
    change((abilities[name] as AnyCall).bind(abilities), { name, streams: STREAMS.includes(name) }),
  ])
  const result = override(abilities, { ...(Object.fromEntries(changed) as Abilities), ...others })
  if (servedModels.has(abilities)) servedModels.set(result, servedModels.get(abilities)!)
  return result
}

/** The same backend to a gate, but for how it opens. */
export const openedBy = (backend: Backend, open: Backend['open']): Backend => ({
  name: backend.name,
  ...(backend.device && { device: backend.device }),
  ...(backend.identity && { identity: () => backend.identity!() }),
  open,
})
