import type { MatcherState, RunnerTestCase } from 'vitest'
import { GateInputError } from '../compare/errors.ts'
import type { Verdict } from '../compare/verdict.ts'
import { toPlainJson } from '../formats/plain-json.ts'
import { addRecord } from '../report/record.ts'

/** What a synchronous matcher returns: `void`, or a promise after `.resolves`. Inferring it serves Vitest 4 and 5 alike. */
export type Returned<Assertion> = Assertion extends { toBeDefined: () => infer Result } ? Result : void

export type MatcherContext = MatcherState & { task?: Readonly<RunnerTestCase> }

export interface MatcherResult {
  pass: boolean
  message: () => string
}

export type Matcher<Result> = (this: MatcherContext, received: never, ...args: never[]) => Result

/** Turns a comparison into a matcher that leaves a gate record. */
export function defineMatcher(name: string, compare: Matcher<Verdict>): Matcher<MatcherResult> {
  return function (received, ...args) {
    return conclude(name, this, compare.call(this, received, ...args))
  }
}

/** As `defineMatcher`, with guards against the two ways in which a promise passes unchecked. */
export function defineAsyncMatcher(name: string, compare: Matcher<Promise<Verdict>>): Matcher<Promise<MatcherResult>> {
  return function (received, ...args) {
    if (!this.task) {
      throw new GateInputError(`${name} is asynchronous: use it inside a test, as await expect(value).${name}(...)`)
    }
    let settled = false
    this.task.context.onTestFinished(() => {
      if (!settled) throw new GateInputError(`${name} was still running when the test ended. Put await before it.`)
    })
    return compare
      .call(this, received, ...args)
      .then((verdict) => conclude(name, this, verdict))
      .finally(() => (settled = true))
  }
}

function conclude(name: string, context: MatcherContext, verdict: Verdict): MatcherResult {
  const { task } = context
  // Vitest leaves it undefined, whatever its type says.
  const isNot = Boolean(context.isNot)
  if (task) {
    const retryCount = task.result?.retryCount ?? 0
    addRecord(task, {
      formatVersion: 1,
      type: 'matcher',
      matcher: name,
      negated: isNot,
      retryCount,
      verdict: toPlainJson(verdict),
    })
  }
  // No `actual` or `expected`: Vitest would print a diff of the whole input.
  return {
    pass: verdict.compared ? verdict.pass : isNot,
    message: () =>
      isNot && verdict.compared
        ? `not.${name}: expected a failure, but ${verdict.message}`
        : `${name}: ${verdict.message}`,
  }
}
