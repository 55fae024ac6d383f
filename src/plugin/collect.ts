import { join } from 'node:path'
import type { TestCase, TestModule, TestSuite } from 'vitest/node'
import { isUnderTest } from '../gates/engine/blockers.ts'
import { assertionPassed, type MatcherRecord, type SuiteRecord } from '../report/record.ts'
import type { Failure, GateFacts } from '../report/report.ts'
import { metaOf, SHORT_GPU_NOTE } from './meta.ts'
import { referenceFiles } from './reference-files.ts'
import { replayCommand } from './replay.ts'
import { SourceScan } from './source-scan.ts'
import { emptyTables, unassertedRuns } from './taskless-gates.ts'

/** How a test file ended. `stopped` is on purpose, as by `bail`. */
type FileEnding = 'finished' | 'stopped' | 'died'

const UNFINISHED = 'it did not finish: its worker ended early'
const ABANDONED = 'it calls a matcher in forEach(async ...), for which the test does not wait. Use for...of.'

/** A test file's gates, and what failed in it outside them. */
export function collect(module: TestModule, interrupted: boolean): { gates: GateFacts[]; errors: string[] } {
  const gates: GateFacts[] = []
  const errors: string[] = []
  const ending: FileEnding = interrupted
    ? 'stopped'
    : ['pending', 'queued'].includes(module.state())
      ? 'died'
      : 'finished'
  // A type test is never run, so its matchers are no gates.
  const source = module.meta().typecheck
    ? undefined
    : new SourceScan(join(module.project.config.root, module.relativeModuleId))
  const note = (names: string[], message: string): number =>
    errors.push(`${[module.relativeModuleId, ...names].join(' > ')}: ${message}`)

  function visit(parent: TestModule | TestSuite): void {
    for (const { message } of parent.errors()) note(parent.type === 'suite' ? [parent.fullName] : [], message)
    for (const task of parent.children) {
      const records = metaOf(task).modelGates ?? []
      if (task.type === 'suite') {
        const record = records.find((one) => one.type === 'suite')
        if (record) gates.push(suiteGate(task, record, ending))
        else visit(task)
        continue
      }
      const calls = records.filter((one) => one.type === 'matcher')
      if (calls.length > 0 || source?.callsMatcher(task.location))
        gates.push(matcherGate(task, calls, ending, source?.abandonsMatcher(task.location)))
      else for (const message of messagesOf(task, 'finished').slice(0, 1)) note([task.fullName], message)
    }
  }

  visit(module)
  gates.push(...unassertedRuns(module), ...(source && ending === 'finished' ? emptyTables(module, source) : []))
  if (ending === 'died') note([], UNFINISHED)
  return { gates, errors }
}

function placeOf(task: TestCase | TestSuite, tests: TestCase[]) {
  const processor = metaOf(task.module).modelGatesRun?.processor
  return {
    name: task.name,
    full_name: task.fullName,
    file: task.module.relativeModuleId,
    project: task.project.name,
    duration_ms: tests.reduce((total, test) => total + (test.diagnostic()?.duration ?? 0), 0),
    replay: replayCommand(task.module, task.name),
    ...(processor && { processors: [processor] }),
  }
}

function suiteGate(suite: TestSuite, record: SuiteRecord, ending: FileEnding): GateFacts {
  const tests = [...suite.children.allTests()]
  const { result = null } = record
  const failures: Failure[] = [
    ...tests.flatMap((test) => messagesOf(test, ending).map((message) => ({ check: test.name, message }))),
    ...suite.errors().map(({ message }) => ({ check: null, message })),
  ]
  const failedChecks = failures.length > 0 ? [] : (result?.checks.filter(({ status }) => status === 'failed') ?? [])
  const underTest = result?.backends.filter(isUnderTest) ?? []
  return {
    ...placeOf(suite, tests),
    kind: record.gate,
    gpu: record.gpu || underTest.some(({ gpu_waived }) => gpu_waived),
    devices: underTest.flatMap(({ device }) => device ?? []),
    failures,
    expected_failures: failedChecks.map(({ name, message }) => ({ check: name, message })),
    retried_failures: record.retried ?? [],
    skip_reason: result || failures.length > 0 ? null : skipReason(tests[0], ending),
    result,
    matchers: [],
    ...(record.terms && { terms: record.terms }),
  }
}

function matcherGate(test: TestCase, records: MatcherRecord[], ending: FileEnding, abandons = false): GateFacts {
  const result = test.result()
  const device = metaOf(test).modelGatesDevice
  const attempt = Math.max(test.diagnostic()?.retryCount ?? 0, records.at(-1)?.retryCount ?? 0)
  const last = records.filter(({ retryCount }) => retryCount === attempt)
  const failures = messagesOf(test, ending).map((message) => ({ check: null, message }))

  const { modelGatesTerms: terms, modelGatesModels: models } = metaOf(test)
  const passed = result.state === 'passed'
  const unheld = (polled: boolean): string[] =>
    last
      .filter((record) => !assertionPassed(record) && Boolean(record.polled) === polled)
      .map(({ matcher, verdict }) => `${matcher}: ${verdict.message}`)
  const first = (messages: string[]): Failure[] =>
    passed ? messages.slice(0, 1).map((message) => ({ check: null, message })) : []
  const earlier = attempt > 0 ? [result.errors?.[0]?.message ?? 'an earlier attempt failed'] : []
  const hint = test.options.concurrent ? ', or with an imported expect. Take expect from the context.' : ''
  const unreached = abandons ? ABANDONED : `the test passed without calling its matcher${hint}`
  const skip = passed ? unreached : skipReason(test, ending)

  return {
    ...placeOf(test, [test]),
    kind: 'matcher',
    gpu: device !== undefined || skip.includes(SHORT_GPU_NOTE),
    devices: device ? [device] : [],
    failures,
    expected_failures: first([...unheld(false), ...(test.options.fails ? ['it is marked test.fails'] : [])]),
    retried_failures: test.options.fails ? [] : first([...earlier, ...unheld(true)]),
    skip_reason: failures.length > 0 || (passed && last.length > 0 && !abandons) ? null : skip,
    result: null,
    matchers: last.map(({ matcher, negated, verdict, omitted = 0 }) => ({ matcher, negated, verdict, omitted })),
    ...(models && { models }),
    // Misuse, or a poll that never held, leaves a record and no terms. Only an earlier release's report has none at all.
    ...(last.length > 0 && last.every(({ verdict, polled }) => polled || !verdict.compared) && { matcher_terms: [] }),
    ...(terms?.retryCount === attempt && {
      matcher_terms: terms.uses,
      reference_files: referenceFiles(test.module, last, terms.files),
    }),
  }
}

/** Why a test failed. One that its worker left pending has failed too. */
function messagesOf(test: TestCase, ending: FileEnding): string[] {
  const result = test.result()
  if (result.state === 'pending') return ending === 'died' ? [UNFINISHED] : []
  if (result.state !== 'failed') return []
  const messages = new Set(result.errors.map(({ message }) => String(message)))
  return messages.size > 0 ? [...messages] : ['it failed']
}

function skipReason(test: TestCase | undefined, ending: FileEnding): string {
  const result = test?.result()
  const note = result?.state === 'skipped' ? result.note : undefined
  if (note) return `skipped (${note})`
  return ending === 'stopped'
    ? 'skipped, since the run was stopped'
    : 'skipped by .skip, .todo, .only, a filter or a failed hook'
}
