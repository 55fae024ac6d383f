import { has } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import { servedBy } from '../../backends/top-tokens.ts'
import { GateInputError } from '../../base/errors.ts'
import { CHAT_METHODS, type ChatMethod } from '../../kinds/chat/answered.ts'
import type { Side } from '../../kinds/kind.ts'
import type { BySide } from '../task.ts'

const TO_SCORE = ['chatPrompt', 'topTokens', 'tokenize', 'detokenize'] as const

/** The sides that must score given tokens, and the limits on tokens that can then be measured. */
const METHODS: Record<ChatMethod, { scorers: Side[]; measures: string[] }> = {
  forced: { scorers: ['reference', 'candidate'], measures: ['maxMeanKl', 'maxFlipRate', 'maxMeanRegret', 'maxRegret'] },
  audit: { scorers: ['reference'], measures: ['maxMeanRegret', 'maxRegret'] },
  replies: { scorers: [], measures: [] },
}

const lackedBy = (model: Abilities): string[] => TO_SCORE.filter((name) => !has(model, servedBy(model, name)))

export const canScore = (model: Abilities): boolean => lackedBy(model).length === 0

function obstacleTo(method: ChatMethod, sides: BySide<Abilities>): string | undefined {
  const side = METHODS[method].scorers.find((one) => !canScore(sides[one]))
  return side && `the ${side} cannot score given tokens (it lacks ${lackedBy(sides[side]).join(', ')})`
}

/** The one that was asked for, or else the first that both sides can do. */
export function methodFor(sides: BySide<Abilities>, asked: ChatMethod | undefined): ChatMethod {
  const obstacle = asked && obstacleTo(asked, sides)
  if (obstacle) throw new GateInputError(`method is '${asked}', and ${obstacle}`)
  return asked ?? CHAT_METHODS.find((method) => !obstacleTo(method, sides))!
}

/** Lifts the limits that the method cannot measure. It throws when one of them is the user's `own`. */
export function liftUnmeasured(method: ChatMethod, sides: BySide<Abilities>, own: object): Record<string, false> {
  const unmeasured = METHODS.forced.measures.filter((name) => !METHODS[method].measures.includes(name))
  const given = unmeasured.find((name) => typeof (own as Record<string, unknown>)[name] === 'number')
  if (!given) return Object.fromEntries(unmeasured.map((name) => [name, false]))
  const obstacle = obstacleTo(given.endsWith('Regret') ? 'audit' : 'forced', sides)
  throw new GateInputError(
    `the method ${method} cannot measure ${given}${obstacle ? `: ${obstacle}` : ''}. Give ${METHODS[method].measures[0] ?? 'maxSplitRate'} in its place, or a preset.`,
  )
}
