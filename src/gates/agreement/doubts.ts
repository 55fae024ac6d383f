// Why two sides that agree may prove nothing.
import type { Case } from '../../formats/manifest.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Side } from '../../kinds/kind.ts'
import type { BySide, Pair, Task } from '../../tasks/task.ts'
import type { Blocker } from '../engine/blockers.ts'
import { addOutput, type Dependence, isConstant, joinDependence, noOutputs } from '../engine/dependence.ts'
import type { Findings } from '../engine/result.ts'

export interface Doubts extends BySide<Dependence> {
  sameModel?: Blocker | undefined
  /** One model file under two settings gave the very same outputs. */
  noEffect?: boolean
}

const NO_EFFECT =
  'both sides run one model file and gave the very same outputs, so a fault in that file cannot show, and their other settings may have had no effect'

const SIDES: Side[] = ['reference', 'candidate']

export const noDoubts = (): Doubts => ({ reference: noOutputs(), candidate: noOutputs() })

export function watchPair(doubts: Doubts, task: Task, one: Case & { options?: unknown }, pair: Pair): void {
  for (const side of SIDES) {
    const output = pair[side]
    if (isFlaw(output)) continue
    addOutput(doubts[side], 'call' in task ? [one.state, one.options] : pair.id, task.bare?.(output) ?? output)
  }
}

export function joinDoubts(parts: Doubts[]): Doubts {
  return {
    reference: joinDependence(parts.map(({ reference }) => reference)),
    candidate: joinDependence(parts.map(({ candidate }) => candidate)),
    sameModel: parts.find(({ sameModel }) => sameModel)?.sameModel,
    noEffect: parts.length > 0 && parts.every(({ noEffect }) => noEffect),
  }
}

export function withDoubts<Figures>(findings: Findings<Figures>, doubts: Doubts | undefined): Findings<Figures> {
  if (!doubts) return findings
  const { blockers = [], notes = [] } = findings
  return {
    ...findings,
    blockers: [...blockers, ...blockersOf(doubts)],
    notes: doubts.noEffect ? [...notes, NO_EFFECT] : notes,
  }
}

function blockersOf(doubts: Doubts): Blocker[] {
  const constant = SIDES.filter((side) => isConstant(doubts[side]))
  const who = constant.length > 1 ? 'both sides' : `the ${constant[0]}`
  const message = `${who} gave the same output for every input, as a model that ignores its input would. Check that the input reaches the model, or add cases with other answers`
  return [doubts.sameModel ?? [], constant.length > 0 ? { kind: 'constantOutputs' as const, message } : []].flat()
}
