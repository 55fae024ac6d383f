import { isDoesNotFit } from '../../base/errors.ts'
import { formatNumber, printable } from '../../base/text.ts'
import { isMeasure } from '../../kinds/judge.ts'
import { failed, notRun, type Outcome, passed, relabelled } from '../engine/result.ts'
import { judgeAnswers, withNote } from './judge-answers.ts'
import { type LimitsByType, readLimits, RELEASE_LIMIT } from './limits.ts'
import { type AnswerMeasure, measureAnswers } from './measure-answers.ts'
import { LOW_OPTION_MASS, optionMass } from './result.ts'
import type { Exchange, ScenarioRun } from './scenario-run.ts'
import { changeMiddle } from './second-document.ts'

const EXACT: LimitsByType = readLimits('exact', { maxError: 0 })
const STALE = "These are the first document's answers: the cache is stale."

const namesOf = ({ scenario }: ScenarioRun): string[] => Object.keys(scenario.questions)

/** Asks some of the scenario's questions in shared mode. A pair is a new name and the question's own. */
function ask(run: ScenarioRun, names: (string | readonly [string, string])[]): Promise<Exchange> {
  const pairs = names.map((name) => (typeof name === 'string' ? ([name, name] as const) : name))
  return run.ask('shared', Object.fromEntries(pairs.map(([name, own]) => [name, run.scenario.questions[own]!])))
}

const isIdentical = (measures: AnswerMeasure[]): boolean => measures.every((one) => isMeasure(one) && one.error === 0)

export async function checkAgreement(run: ScenarioRun): Promise<Outcome> {
  const { shared, sequential } = await run.bothWays()
  const outcome = judgeAnswers(measureAnswers(sequential, shared), run.limits, ['shared', 'sequential'])
  const [lowest] = namesOf(run)
    .flatMap((name) => {
      const mass = optionMass(shared, name)
      return mass === null ? [] : { name, mass }
    })
    .sort((a, b) => a.mass - b.mass)
  if (!lowest) return outcome
  const share = `${formatNumber(lowest.mass * 100)}% of the model's probability ("${printable(lowest.name)}")`
  return withNote(
    outcome,
    lowest.mass < LOW_OPTION_MASS
      ? `The options held only ${share}: the rest went to other replies`
      : `The options held at least ${share}`,
  )
}

export async function checkAlone(run: ScenarioRun): Promise<Outcome> {
  const { shared } = await run.bothWays()
  const measures: AnswerMeasure[] = []
  for (const name of namesOf(run)) measures.push(...measureAnswers(shared, await ask(run, [name])))
  return judgeAnswers(measures, run.limits, ['a question alone', 'the same in the batch'])
}

/** The second time, the whole prompt is in the cache and nothing is left to evaluate. */
export async function checkRepeat(run: ScenarioRun): Promise<Outcome> {
  const { shared } = await run.bothWays()
  const names = namesOf(run)
  await ask(run, names)
  const measures = measureAnswers(shared, await ask(run, names))
  if (names.length > 1) {
    // A cache of one prompt holds a whole request only when that has one question.
    const first = await ask(run, names.slice(0, 1))
    const again = measureAnswers(first, await ask(run, names.slice(0, 1)))
    measures.push(...again.map((one) => ({ ...one, id: `${one.id} alone` })))
  }
  return judgeAnswers(measures, run.limits, ['a request asked twice in a row', 'its first answer'])
}

export async function checkDuplicate(run: ScenarioRun): Promise<Outcome> {
  const { shared } = await run.bothWays()
  const names = namesOf(run)
  const copies = new Map(names.map((name) => [unusedName(`${name}_again`, names), name]))
  const measures = measureAnswers(shared, await ask(run, [...names, ...copies]), copies)
  return judgeAnswers(measures, run.limits, ['every question asked twice in one request', 'each asked once'])
}

export async function checkReorder(run: ScenarioRun): Promise<Outcome> {
  const { shared } = await run.bothWays()
  const names = namesOf(run)
  // An object keeps names that are whole numbers in rising order, whatever order they were given in.
  const reversed = new Map(
    names.toReversed().map((name) => [/^\d+$/.test(name) ? unusedName(`q${name}`, names) : name, name]),
  )
  const measures = measureAnswers(shared, await ask(run, [...reversed]), reversed)
  return judgeAnswers(measures, run.limits, ['the reverse order', 'the given order'])
}

/** The model never sees a name, so nothing may change at all, if the backend can repeat itself exactly. */
export async function checkRename(run: ScenarioRun): Promise<Outcome> {
  const names = namesOf(run)
  // The new names sort the other way round, which shows a backend that pairs answers by sorted name.
  const ranks = names.toSorted().reverse()
  const renamed = new Map(names.map((name) => [`n${String(ranks.indexOf(name)).padStart(4, '0')}_${name}`, name]))
  const sides: [string, string] = ['a renamed question', 'the same under its own name']

  // A cache that holds the very same prompts may round differently, so both sides are asked in that state.
  await ask(run, names)
  const other = await ask(run, [...renamed])
  const own = await ask(run, names)
  const measures = measureAnswers(own, other, renamed)
  if (isIdentical(measures)) return passed('every answer is exactly the same under another name')
  if (isIdentical(measureAnswers(own, await ask(run, names)))) {
    const note = 'The backend repeats itself exactly, so the name changed the answer. Keep names out of the prompt.'
    return withNote(relabelled(judgeAnswers(measures, EXACT, sides), { of: 'under another name' }), note)
  }
  const note = 'The backend does not repeat itself exactly, so the limits apply in place of equality'
  return withNote(judgeAnswers(measures, run.limits, sides), note)
}

export async function checkInterleave(run: ScenarioRun): Promise<Outcome> {
  const names = namesOf(run)
  const [a, b] = [names[0]!, names.at(-1)!]
  // Were B the last thing asked before the first A, a leak would change both alike.
  await ask(run, [a])
  const first = await ask(run, [a])
  await ask(run, [b])
  const sides: [string, string] = [`"${printable(a)}" after "${printable(b)}"`, 'the same before it']
  return judgeAnswers(measureAnswers(first, await ask(run, [a])), run.limits, sides)
}

export async function checkSecondDocument(run: ScenarioRun): Promise<Outcome> {
  const { questions, state, images, secondDocument, builtIn } = run.scenario
  const second = secondDocument ?? { state: changeMiddle(state), images }
  const advice = 'Give the scenario a secondDocument that has other answers.'
  if (second.state === undefined) return notRun(`the document has no middle to change. ${advice}`)

  const first = await run.ask('shared', questions)
  let shared: Exchange
  try {
    shared = await run.ask('shared', questions, second)
  } catch (error) {
    if (isDoesNotFit(error)) return notRun(`the second document does not fit: ${printable(error.message, 200)}`)
    throw error
  }
  const sequential = await run.ask('sequential', questions, second)
  const judge = (reference: Exchange, candidate: Exchange): Outcome =>
    judgeAnswers(measureAnswers(reference, candidate), run.limits, [
      'shared on the second document',
      'sequential on it',
    ])

  const outcome = judge(sequential, shared)
  const repeated = isIdentical(measureAnswers(first, shared))
  if (outcome.status === 'failed') return repeated ? withNote(outcome, STALE) : outcome
  // A preset allows for rounding, which never gives exactly the other document's answers.
  const across = measureAnswers((await run.bothWays()).sequential, sequential)
  if (repeated && across.some((one) => isMeasure(one) && one.error > RELEASE_LIMIT))
    return withNote(failed('the second document changes the sequential answers, and not the shared ones'), STALE)
  const moved = judge(sequential, first).status === 'failed'
  // The middle of a user's own document need not bear on its questions.
  if (moved || secondDocument || builtIn)
    run.gate.variety.addSecondDocument(isIdentical(measureAnswers(sequential, first)))
  if (moved) return outcome
  return notRun(`the two documents' answers are too alike to show a stale cache. ${advice}`)
}

function unusedName(name: string, taken: string[]): string {
  return taken.includes(name) ? unusedName(`${name}_`, taken) : name
}
