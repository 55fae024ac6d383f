import type { Answer, Question } from '../../backends/answers.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, checkValue, is, unknownName } from '../../base/options.ts'
import { formatCount, plural, printable, roundDown, roundUp, table } from '../../base/text.ts'
import { atLeast, atMost } from '../../base/verdict.ts'
import { failed, type Outcome, passed } from '../engine/result.ts'

/** A choice's key; yes or no for a noul; or bounds on a noul's P(yes) or a score's level. */
export type Expected = string | boolean | { atLeast?: number; atMost?: number }

const SHOWN = 15

export function checkExpected(
  place: string,
  expected: Readonly<Record<string, Expected>>,
  questions: Record<string, Question>,
): void {
  if (Object.keys(expected).length === 0) throw new GateInputError(`${place} is empty`)
  for (const [name, want] of Object.entries(expected)) {
    if (!Object.hasOwn(questions, name)) throw unknownName(place, 'question', name, Object.keys(questions))
    const question = questions[name]!
    const here = `${place}.${printable(name)}`
    if (question.type === 'choice') {
      checkValue(here, want, is.oneOf(...Object.keys(question.criteria)))
      continue
    }
    checkValue(here, want, question.type === 'noul' ? is.either(is.boolean, is.object) : is.object)
    if (typeof want !== 'object') continue
    const bound = question.type === 'noul' ? is.fraction : is.nonNegative
    checkOptions(here, want, { atLeast: bound, atMost: bound })
    const highest = question.type === 'noul' ? 1 : question.criteria.length - 1
    const { atLeast: low = 0, atMost: high = highest } = want
    if (low > Math.min(high, highest)) throw new GateInputError(`${here} allows no answer`)
    if (low === 0 && high >= highest) throw new GateInputError(`${here} allows every answer. Give atLeast or atMost.`)
  }
}

function valueOf(answer: unknown): unknown {
  return isRecord(answer) ? (answer.choice ?? answer.score ?? answer.noul ?? answer.value) : undefined
}

function meets(value: unknown, want: Expected): boolean {
  if (typeof want === 'string') return value === want
  if (typeof value !== 'number') return false
  if (typeof want === 'boolean') return want ? value > 0.5 : value < 0.5
  return atLeast(value, want.atLeast ?? 0) && atMost(value, want.atMost ?? Number.MAX_VALUE)
}

function describeWant(want: Expected): string {
  if (typeof want !== 'object') return typeof want === 'string' ? want : want ? 'yes' : 'no'
  const bounds = Object.entries({ 'at least': want.atLeast, 'at most': want.atMost })
  return bounds.flatMap(([words, bound]) => (bound === undefined ? [] : `${words} ${bound}`)).join(', ')
}

function show(value: unknown, want: Expected): string {
  if (typeof value !== 'number') return typeof value === 'string' ? value : 'no answer'
  const tooLow = typeof want === 'object' ? value < (want.atLeast ?? 0) : want === true
  return String((tooLow ? roundDown : roundUp)(value, 4))
}

/** Holds the shared answers to what is expected. The sequential ones show whether the model or the cache is to blame. */
export function judgeExpected(
  expected: Readonly<Record<string, Expected>>,
  shared: Record<string, Answer>,
  sequential: Record<string, Answer>,
): Outcome {
  const entries = Object.entries(expected)
  const wrong = entries.filter(([name, want]) => !meets(valueOf(shared[name]), want))
  if (wrong.length === 0) return passed(`${plural(entries.length, 'answer')} as expected`)
  const rows = wrong
    .slice(0, SHOWN)
    .map(([name, want]) => [
      name,
      describeWant(want),
      ...[shared, sequential].map((by) => show(valueOf(by[name]), want)),
    ])
  const cacheIsToBlame = wrong.some(([name, want]) => meets(valueOf(sequential[name]), want))
  return failed(
    [
      `${formatCount(wrong.length)} of ${plural(entries.length, 'answer')} not as expected`,
      '',
      ...table(['question', 'expected', 'shared', 'sequential'], rows),
      '',
      cacheIsToBlame
        ? '  Sequential evaluation gets it right, so look at the shared path.'
        : '  Sequential evaluation is wrong too, so look at the model and the prompt.',
    ].join('\n'),
  )
}
