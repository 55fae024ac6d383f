import type { Abilities } from '../backend.ts'

/**
 * For a graph whose output is not understood. Its `run` still serves, so the error waits for a gate that needs more,
 * where it says more than a missing ability would.
 */
export function onlyRuns(error: Error): Abilities {
  const refuse = (): never => {
    throw error
  }
  return { classify: refuse, embed: refuse, rank: refuse, tag: refuse, tokenize: refuse, scoreTokens: refuse }
}
