import { GateInputError } from '../../base/errors.ts'
import { seededRandom } from '../../base/random.ts'
import { compareSpeed } from '../../base/speed.ts'
import type { Verdict } from '../../base/verdict.ts'
import type { Case } from '../../formats/manifest.ts'
import { type Classifiers, toInput } from './measure-cases.ts'
import type { Side } from './row.ts'

export const LATENCY_SEED = 1
const MOST_CASES_NEEDED = 100

/** Times both sides on the same cases, in a seeded order. A call includes its preparation, as it does for users. */
export function measureLatency(
  sides: Classifiers,
  cases: Case[],
  limit: { maxRatio: number; timeBudget: number },
  signal: AbortSignal,
): Promise<Verdict> {
  const order = seededRandom(LATENCY_SEED).shuffled(cases)
  const caller = (side: Side): (() => unknown) => {
    if (sides[side].replayed)
      throw new GateInputError(`maxLatencyRatio needs real timings, and the ${side} is a recording`)
    let calls = 0
    return () => {
      signal.throwIfAborted()
      return sides[side].classify(toInput(order[calls++ % order.length]!))
    }
  }
  const minSamples = Math.max(10, Math.min(cases.length, MOST_CASES_NEEDED))
  return compareSpeed(caller('candidate'), caller('reference'), { ...limit, minSamples })
}
