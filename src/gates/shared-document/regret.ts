import type { Abilities } from '../../backends/backend.ts'
import type { Flaw } from '../../kinds/flaw.ts'
import type { ScenarioRun } from './scenario-run.ts'
import type { WarmReply } from './warm-replies.ts'

export const canScore = (_: Abilities): boolean => false

export async function worstRegret(_run: ScenarioRun, _one: WarmReply): Promise<number | Flaw> {
  return 0
}
