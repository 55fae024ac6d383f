import type { Abilities } from '../backend.ts'

const REFUSALS = new WeakSet<object>()

/** It only stands for an ability, to say why the graph lacks it. */
export const isRefusal = (ability: unknown): boolean => REFUSALS.has(ability as object)

/**
 * For a graph whose output is not understood. Its `run` still serves, so the error waits for a gate that needs more,
 * where it says more than a missing ability would.
 */
export function onlyRuns(error: Error): Abilities {
  const refuse = (): never => {
    throw error
  }
  REFUSALS.add(refuse)
  return { classify: refuse, embed: refuse, rank: refuse, tag: refuse, tokenize: refuse, scoreTokens: refuse }
}
