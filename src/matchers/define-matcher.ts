import type { MatcherState, RunnerTestCase } from 'vitest'
import { GateInputError, messageOf } from '../base/errors.ts'
import { broken, type Verdict } from '../base/verdict.ts'
import { toPlainJson } from '../formats/plain-json.ts'
import { addMatcherTerms } from '../report/matcher-terms.ts'
import { addRecord } from '../report/record.ts'

/** What a synchronous matcher returns: `void`, or a promise after `.resolves`. Inferring it serves Vitest 4 and 5 alike. */
export type Returned<Assertion> = Assertion extends { toBeDefined: () => infer Result } ? Result : void

export type MatcherContext = MatcherState & { task?: Readonly<RunnerTestCase> }

export interface MatcherResult {
  pass: boolean
  message: () => string
}

export type Matcher<Result> = (this: MatcherContext, received: never, ...args: never[]) => Result

const CONCURRENT_HINT =
  "In a concurrent test, take expect from the context: test.concurrent('name', ({ expect }) => ...)"

/** Turns a comparison into a matcher that leaves a gate record. */
export function defineMatcher(name: string, compare: Matcher<Verdict>): Matcher<MatcherResult> {
  return function (received, ...args) {
    checkOwnTask(name, this)
    try {
      return conclude(name, this, compare.call(this, received, ...args), [received, ...args])
    } catch (error) {
      return rethrow(name, this, error)
    }
  }
}

/** As `defineMatcher`, with guards against the two ways in which a promise passes unchecked. */
export function defineAsyncMatcher(name: string, compare: Matcher<Promise<Verdict>>): Matcher<Promise<MatcherResult>> {
  return function (received, ...args) {
    if (!this.task) {
      throw new GateInputError(
        `${name} is asynchronous: use it inside a test, as await expect(value).${name}(...). ${CONCURRENT_HINT}`,
      )
    }
    checkOwnTask(name, this)
    const { context } = this.task
    const verdict = compare.call(this, received, ...args)
    let settled = false
    context.onTestFinished(() => {
      // After a time-out, Vitest has given the real cause.
      if (settled || context.signal.aborted) return
      throw new GateInputError(`${name} was still running when the test ended. Put await before it.`)
    })
    return verdict
      .then(
        (found) => conclude(name, this, found, [received, ...args]),
        (error: unknown) => rethrow(name, this, error),
      )
      .finally(() => (settled = true))
  }
}

// The imported `expect` gives a matcher whichever concurrent test started last, which would get this one's verdict.
// That shows when the test's own `expect` has never been called.
function checkOwnTask(name: string, { task }: MatcherContext): void {
  if (task?.concurrent && task.context.expect.getState().assertionCalls === 0) {
    throw new GateInputError(`${name} cannot tell which test called it. ${CONCURRENT_HINT}`)
  }
}

function conclude(name: string, context: MatcherContext, verdict: Verdict, args: unknown[]): MatcherResult {
  // Vitest leaves it undefined, whatever its type says.
  const isNot = Boolean(context.isNot)
  record(name, context, verdict)
  const { task, poll } = context
  // How often `expect.poll` tries says nothing of the test.
  if (task && !(poll && verdict.pass === isNot))
    addMatcherTerms(task, { matcher: name, negated: isNot, retryCount: task.result?.retryCount ?? 0, verdict }, args)
  // No `actual` or `expected`: Vitest would print a diff of the whole input.
  return {
    pass: verdict.compared ? verdict.pass : isNot,
    message: () =>
      isNot && verdict.compared
        ? `not.${name}: expected a failure, but ${verdict.message}`
        : `${name}: ${verdict.message}`,
  }
}

// Misuse is recorded too, so that a test that catches it is not taken for a gate that passed.
function rethrow(name: string, context: MatcherContext, error: unknown): never {
  record(name, context, broken(messageOf(error)))
  throw error
}

function record(matcher: string, { task, isNot, poll }: MatcherContext, verdict: Verdict): void {
  if (!task) return
  addRecord(task, {
    formatVersion: 1,
    type: 'matcher',
    matcher,
    negated: Boolean(isNot),
    retryCount: task.result?.retryCount ?? 0,
    ...(poll && { polled: true }),
    verdict: toPlainJson(verdict),
  })
}
