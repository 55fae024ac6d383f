import { isDeepStrictEqual } from 'node:util'
import { GateInputError } from '../../base/errors.ts'
import { formatFigure, sayBreach } from '../../base/figures.ts'
import { largest } from '../../base/statistics.ts'
import { MAX_MESSAGE_LINES, plural, printable, roundUp } from '../../base/text.ts'
import { atMost, type Verdict } from '../../base/verdict.ts'
import { choice } from '../../kinds/distribution/choice.ts'
import { kind } from '../../kinds/distribution/index.ts'
import { probability } from '../../kinds/distribution/probability.ts'
import { isMeasure, judge, judgeFlaws } from '../../kinds/judge.ts'
import { canFail, isLifted } from '../../kinds/limits.ts'
import { failed, type Outcome, passed } from '../engine/result.ts'
import { type LimitsByType, readLimits, type TypeLimits } from './limits.ts'
import type { AnswerMeasure } from './measure-answers.ts'
import { CACHE_PRESETS, PRESET_HINT } from './presets.ts'
import { typesLike } from './row.ts'

/** A check adds at most this many lines of its own to a failure. */
const NOTE_LINES = 3
const DEFAULTS = readLimits('defaults', {})

/** A preset is no advice where none would pass. */
const isRounding = (one: AnswerMeasure): boolean =>
  isMeasure(one) && one.error <= CACHE_PRESETS['4-bit'].answers.maxError

/** Types with equal limits are judged together, so that a rate or a mean is taken over all of their questions. */
function groupsOf(measures: AnswerMeasure[], limits: LimitsByType): [TypeLimits, AnswerMeasure[]][] {
  const groups = new Map<string, [TypeLimits, AnswerMeasure[]]>()
  for (const measure of measures) {
    const key = JSON.stringify(limits[measure.type])
    if (!groups.has(key)) groups.set(key, [limits[measure.type], []])
    groups.get(key)![1].push(measure)
  }
  return [...groups.values()]
}

function verdictsOf([limits, measures]: [TypeLimits, AnswerMeasure[]], _: number, groups: unknown[]): Verdict[] {
  const deciding = measures.filter(({ type }) => type !== 'score')
  const bounds = { ...limits, maxError: limits.characterisation ?? limits.maxError }
  if (!canFail(probability, bounds) && deciding.length < measures.length) {
    throw new GateInputError(
      'a score chooses nothing, so it needs a limit on its probabilities. Give limits.score one.',
    )
  }
  // So that the advice says which limit it is for.
  const types = groups.length > 1 ? `${[...new Set(measures.map(({ type }) => type))].join(' and ')} questions: ` : ''
  const named = (verdict: Verdict, bound = ''): Verdict => ({ ...verdict, message: types + bound + verdict.message })
  const bound = limits.characterisation === null ? '' : 'with characterisation in place of maxError, '
  return [
    ...(!isLifted(choice, bounds) && deciding.length > 0 ? [named(judge(kind, choice, deciding, bounds))] : []),
    ...(isLifted(probability, bounds) ? [] : [named(judge(kind, probability, measures, bounds), bound)]),
  ]
}

/** Each message whole while there is room, and after that its first line. */
function fit(heading: string, messages: string[]): string {
  const lines = [heading]
  for (const [at, message] of messages.entries()) {
    const own = message.split('\n')
    const room = MAX_MESSAGE_LINES - NOTE_LINES - lines.length - (messages.length - at)
    lines.push(...(own.length <= room ? ['', ...own] : own.slice(0, 1)))
  }
  return lines.join('\n')
}

/** `sides` names the candidate and the reference, as in `['shared', 'sequential']`. */
export function judgeAnswers(measures: AnswerMeasure[], limits: LimitsByType, sides: [string, string]): Outcome {
  const heading = `${sides[0]} (the candidate) differs from ${sides[1]} (the reference)`
  const broken = judgeFlaws(measures)
  const groups = broken ? [] : groupsOf(measures, limits)
  const verdicts = groups.map(verdictsOf)
  const judged = verdicts.flatMap((some, at) => {
    const of = typesLike(groups[at]![1][0]!.type, limits)
    return some.flatMap((verdict) => verdict.judged ?? []).map((one) => ({ ...one, ...(of && { of }) }))
  })
  const red = broken ? [broken] : verdicts.flat().filter(({ pass }) => !pass)
  if (red.length > 0) {
    const messages = red.map(({ message }) => message)
    const hint = isDeepStrictEqual(limits, DEFAULTS) && measures.every(isRounding) ? [`  ${PRESET_HINT}`] : []
    const breaches = judged.filter(({ broke }) => broke).map((one) => sayBreach(one))
    const lead = breaches.length > 0 ? `${heading}: ${breaches.join('; ')}` : heading
    return { ...failed([fit(lead, messages), ...hint].join('\n')), judged }
  }

  const cases = measures.flatMap((one) => (isMeasure(one) ? { ...one, strict: limits[one.type].maxError } : []))
  const differing = cases.filter(({ type, splits }) => type !== 'score' && splits.length > 0).length
  const choices = differing > 0 ? `, ${plural(differing, 'other choice')} that the limits allow` : ''
  const worst = largest(cases, ({ error }) => error)
  const errors = judged.filter(({ name, value }) => name === 'maxError' && value === worst)
  const message = `${plural(cases.length, 'answer')} within the limits: largest error ${formatFigure(errors[0] ?? { name: 'maxError', value: worst })}${choices}`
  const [miss] = cases
    .flatMap(({ id, error, strict, rounding }) =>
      strict === false || atMost(error, strict, rounding) ? [] : { id, strict, by: error - strict },
    )
    .sort((a, b) => b.by - a.by)
  if (!miss) return { ...passed(message), judged }
  const missed = `"${printable(miss.id)}" misses the strict limit of ${miss.strict} by ${roundUp(miss.by)}`
  return {
    ...passed(`${message}. Only the characterisation bound holds: ${missed}`),
    judged,
    strict_limit_missed_by: miss.by,
  }
}

/** Adds a sentence: to a pass on the same line, and to a failure below it. */
export function withNote(outcome: Outcome, note: string): Outcome {
  return { ...outcome, message: `${outcome.message}${outcome.status === 'failed' ? '\n\n  ' : '. '}${note}` }
}
