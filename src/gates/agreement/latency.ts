import { GateInputError } from '../../base/errors.ts'
import { seededRandom } from '../../base/random.ts'
import { sampleSpeed } from '../../base/speed.ts'
import type { Verdict } from '../../base/verdict.ts'
import type { Side } from '../../kinds/kind.ts'
import type { CallTask, Sides } from '../../tasks/task.ts'
import type { Work } from './pairs.ts'

export const LATENCY_SEED = 1
const MOST_CASES_NEEDED = 100

/** Times both sides on the same cases, in a seeded order. A call includes its preparation, as it does for users. */
export async function measureLatency(
  { task, cases, options }: Work,
  sides: Sides,
  limit: { maxRatio: number; timeBudget: number },
): Promise<Verdict> {
  const called = task as CallTask
  const order = seededRandom(LATENCY_SEED).shuffled(cases)
  const caller = (side: Side): (() => unknown) => {
    if (sides[side].replayed)
      throw new GateInputError(`maxLatencyRatio needs real timings, and the ${side} is a recording`)
    let calls = 0
    return () => called.call(sides[side], called.input(order[calls++ % order.length]!, options))
  }
  const minSamples = Math.max(10, Math.min(cases.length, MOST_CASES_NEEDED))
  const between = (): Promise<void> => {
    sides.step('timing both sides')
    return sides.pause()
  }
  const verdict = await sampleSpeed(caller('candidate'), caller('reference'), { ...limit, minSamples }, between)
  // A run that was stopped has no verdict, though the sampling would blame the candidate.
  await between()
  return verdict
}
