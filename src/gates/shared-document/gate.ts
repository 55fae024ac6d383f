import { isBackend } from '../../backends/backend.ts'
import { GateInputError, isDoesNotFit } from '../../base/errors.ts'
import { checkOptions, given, is, rule, unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { loadLimits } from '../../formats/calibration.ts'
import type { Gate } from '../engine/gate.ts'
import { GATE_RULES } from '../engine/options.ts'
import { notRun, type Outcome } from '../engine/result.ts'
import { runGate } from '../engine/run.ts'
import { BUILT_IN_NAMES, builtInScenario, DEFAULT_SCENARIOS } from './built-in.ts'
import { CHECK_KINDS, type CheckKind, checksFor, type ScenarioCheck } from './checks.ts'
import { plantInSharedDocument } from './faults.ts'
import { type CacheGateLimits, readGateLimits } from './limits.ts'
import type { SharedDocumentOptions } from './options.ts'
import {
  lowMassNotes,
  repliesOf,
  scenarioFigures,
  type SharedDocumentFigures,
  type SharedDocumentResult,
} from './result.ts'
import { type CacheGate, ScenarioRun } from './scenario-run.ts'
import { type CheckedScenario, hasOptions, readScenario } from './scenario.ts'
import { sharedDocumentHeldTo, sharedDocumentTerms } from './terms.ts'
import { Variety } from './variety.ts'
import { sharedDocumentView } from './view.ts'

const WHERE = 'the shared-document gate'
const SHORTEST_LONG_DOCUMENT = 256
const DEFAULT_MAX_TOKENS = 16

function readScenarios({
  scenarios = DEFAULT_SCENARIOS,
  longDocumentTokens,
}: SharedDocumentOptions): CheckedScenario[] {
  const read = scenarios.map((one, index): CheckedScenario => {
    if (typeof one !== 'string') return readScenario(WHERE, index, one)
    if (!BUILT_IN_NAMES.includes(one)) throw unknownName(WHERE, 'built-in scenario', one, BUILT_IN_NAMES)
    return { ...builtInScenario(one, longDocumentTokens), builtIn: true }
  })
  const twice = read.find(({ name }, index) => read.findIndex((other) => other.name === name) < index)
  if (twice) throw new GateInputError(`${WHERE}: two scenarios are named "${printable(twice.name)}"`)
  if (longDocumentTokens !== undefined && !read.some(({ length }) => length)) {
    throw new GateInputError(`${WHERE}: longDocumentTokens has no effect, since no long scenario is among scenarios`)
  }
  return read
}

/** Refuses what `checks` would leave without effect. */
function refuseUnused(scenarios: CheckedScenario[], options: SharedDocumentOptions, limits: CacheGateLimits): void {
  const { checks = CHECK_KINDS, maxTokens } = options
  if (!checks.includes('agreement') && scenarios.some(hasOptions)) {
    throw new GateInputError(`${WHERE}: checks must include "agreement", on which the others rest`)
  }
  const need = (kind: CheckKind, what: string, scenario: CheckedScenario | undefined): void => {
    if (!scenario || checks.includes(kind)) return
    throw new GateInputError(
      `${WHERE}: the scenario "${printable(scenario.name)}" has ${what}, so checks must include "${kind}"`,
    )
  }
  need(
    'decode',
    'a free-form question',
    scenarios.find(({ texts }) => texts),
  )
  need(
    'conversation',
    'a conversation',
    scenarios.find(({ conversation }) => conversation),
  )
  const [unused] = Object.keys(given({ maxTokens, ...limits.written }))
  if (unused && !checks.includes('decode') && !scenarios.some(({ conversation }) => conversation)) {
    throw new GateInputError(`${WHERE}: ${unused} has no effect, since checks lacks "decode"`)
  }
  const asksWithOptions = scenarios.some(hasOptions)
  const idle = options.checks?.find(
    (kind) => !scenarios.some((one) => checksFor(one, [kind]).some((check) => check.kind)),
  )
  if (idle && (idle === 'conversation' || !asksWithOptions)) {
    throw new GateInputError(`${WHERE}: checks has "${idle}", which suits none of the scenarios`)
  }
  const [stray] = options.branchBatchSize === undefined ? limits.onAnswers : ['branchBatchSize']
  if (stray && !asksWithOptions)
    throw new GateInputError(`${WHERE}: ${stray} has no effect, since no question has options`)
}

export const sharedDocumentGate: Gate<SharedDocumentOptions, SharedDocumentFigures> = {
  kind: 'shared-document',

  plan(options, session) {
    checkOptions(
      WHERE,
      options,
      {
        ...GATE_RULES,
        backend: isBackend,
        scenarios: is.listOf(is.either(is.object, is.text)),
        limits: is.either(is.object, is.text),
        longDocumentTokens: rule(
          `a whole number of ${SHORTEST_LONG_DOCUMENT} or more`,
          (value) => Number.isSafeInteger(value) && (value as number) >= SHORTEST_LONG_DOCUMENT,
        ),
        checks: is.listOf(is.oneOf(...CHECK_KINDS)),
        branchBatchSize: is.positiveCount,
        maxTokens: rule('a whole number of 2 or more', (value) => Number.isSafeInteger(value) && (value as number) > 1),
      },
      ['backend'],
    )
    const { backend, checks = CHECK_KINDS, branchBatchSize, maxTokens = DEFAULT_MAX_TOKENS } = options
    const limits = readGateLimits(WHERE, loadLimits(options.limits ?? {}))
    const read = readScenarios(options)
    refuseUnused(read, options, limits)
    const gate: CacheGate = { backend, session, limits, maxTokens, variety: new Variety(), notes: new Set() }
    const runs = read.map((scenario) => new ScenarioRun(scenario, gate))
    const tunesDecoding = options.maxTokens !== undefined || Object.keys(limits.written).length > 0
    const runsLong = options.gpu === true || options.longDocumentTokens !== undefined
    const skipped = new Map<string, string>()
    const ran = new Set<string | undefined>()

    const runCheck = async (run: ScenarioRun, check: ScenarioCheck): Promise<Outcome> => {
      const { name, length, questions } = run.scenario
      const skip = (reason: string): Outcome => {
        skipped.set(name, reason)
        return { ...notRun(reason), ...(options.scenarios && { requested: true }) }
      }
      if (length && !runsLong) return skip('a long scenario runs only with gpu: true, or with longDocumentTokens')
      try {
        if (hasOptions(run.scenario)) await run.bothWays()
      } catch (error) {
        if (isDoesNotFit(error)) return skip(`the scenario does not fit the backend: ${printable(error.message, 200)}`)
        throw error
      }
      if (check.needsTwoQuestions && Object.keys(questions).length < 2) return notRun('it needs two or more questions')
      const outcome = await check.run(run, branchBatchSize)
      if (outcome.status !== 'not-run') ran.add(check.kind).add(check.name)
      return outcome
    }

    // One scenario that suits a check is enough, but a second document was written for its own.
    const wasRequested = ({ scenario }: ScenarioRun, { kind, name, sizesBatches }: ScenarioCheck): boolean =>
      !skipped.has(scenario.name) &&
      ((kind === 'decode' && (scenario.texts !== undefined || (tunesDecoding && !ran.has(kind)))) ||
        kind === 'conversation' ||
        (kind === 'second-document' && scenario.secondDocument !== undefined && !scenario.builtIn) ||
        (kind !== undefined && options.checks !== undefined && !ran.has(kind)) ||
        (sizesBatches === true && branchBatchSize !== undefined && !ran.has(name)))

    return {
      checks: runs.flatMap((run) =>
        checksFor(run.scenario, checks).map((check) => ({
          name: `${printable(run.scenario.name, 200)}: ${check.name}`,
          preparatory: check.preparatory === true,
          run: () => runCheck(run, check),
          wasRequested: () => wasRequested(run, check),
        })),
      ),
      terms: () => sharedDocumentTerms(options, read, maxTokens),
      findings() {
        const scenarios = runs.flatMap(({ scenario, measured }) =>
          measured ? scenarioFigures(scenario.name, measured) : [],
        )
        const skips = Array.from(skipped, ([name, reason]) => ({ name, reason }))
        const notes = skips.map(({ name, reason }) => `the scenario "${name}" did not run: ${reason}`)
        return {
          notes: [...notes, ...scenarios.flatMap(lowMassNotes), ...gate.notes],
          blockers: gate.variety.blockers(),
          figures: {
            limits: limits.answers,
            scenarios,
            skipped: skips,
            reply_limits: limits.replies,
            replies: runs.flatMap(repliesOf),
          },
        }
      },
    }
  },

  plant: plantInSharedDocument,
  view: sharedDocumentView,
  heldTo: sharedDocumentHeldTo,
}

/** Holds a backend's shared-document path against fresh, one-at-a-time evaluation, with no test runner. */
export function runSharedDocument(options: SharedDocumentOptions): Promise<SharedDocumentResult> {
  return runGate(sharedDocumentGate, options)
}
