import { type Backend, isBackend } from '../../backends/backend.ts'
import { GateInputError, isDoesNotFit } from '../../base/errors.ts'
import { checkOptions, is, rule, unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { type LimitsSource, resolveLimits } from '../../formats/calibration.ts'
import { GATE_RULES, type Gate, type GateOptions, notRun, type Outcome } from '../engine/gate.ts'
import { runGate } from '../engine/run.ts'
import { BUILT_IN_NAMES, type BuiltInScenario, builtInScenario, DEFAULT_SCENARIOS } from './built-in.ts'
import { CHECK_KINDS, type CheckKind, checksFor, type ScenarioCheck } from './checks.ts'
import { readLimits, type SharedDocumentLimits } from './limits.ts'
import { scenarioFigures, type SharedDocumentFigures, type SharedDocumentResult } from './result.ts'
import { type CheckedScenario, readScenario, type Scenario } from './scenario.ts'
import { Trial } from './trial.ts'

export interface SharedDocumentOptions extends GateOptions {
  /** It needs only the `answer` ability. */
  backend: Backend
  /** Your own, and built-in ones by name. Default: `support`, `mixed`, `long`, `image` and `long-image`. */
  scenarios?: readonly (Scenario | BuiltInScenario)[]
  /** The limits, a calibration, or the path of its file. */
  limits?: LimitsSource<SharedDocumentLimits>
  /** Another length for the long built-in scenarios. With it, they also run without `gpu: true`. */
  longDocumentTokens?: number
  /** Only these checks, for a slow model. Default: all. */
  checks?: readonly CheckKind[]
  /** How many questions the backend must evaluate together. Without it, any batching passes. */
  branchBatchSize?: number
}

const WHERE = 'the shared-document gate'
const SHORTEST_LONG_DOCUMENT = 256

function readScenarios({
  scenarios = DEFAULT_SCENARIOS,
  longDocumentTokens,
}: SharedDocumentOptions): CheckedScenario[] {
  const read = scenarios.map((one, index) => {
    if (typeof one !== 'string') return readScenario(WHERE, index, one)
    if (!BUILT_IN_NAMES.includes(one)) throw unknownName(WHERE, 'built-in scenario', one, BUILT_IN_NAMES)
    return builtInScenario(one, longDocumentTokens)
  })
  const twice = read.find(({ name }, index) => read.findIndex((other) => other.name === name) < index)
  if (twice) throw new GateInputError(`${WHERE}: two scenarios are named "${printable(twice.name)}"`)
  if (longDocumentTokens !== undefined && !read.some(({ length }) => length)) {
    throw new GateInputError(`${WHERE}: longDocumentTokens has no effect, since no long scenario is among scenarios`)
  }
  return read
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
      },
      ['backend'],
    )
    const { backend, checks = CHECK_KINDS, branchBatchSize } = options
    if (!checks.includes('agreement')) {
      throw new GateInputError(`${WHERE}: checks must include "agreement", on which the others rest`)
    }
    const limits = readLimits(WHERE, resolveLimits(options.limits ?? {}))
    const trials = readScenarios(options).map((scenario) => new Trial(scenario, limits, session, backend))
    const runsLong = options.gpu === true || options.longDocumentTokens !== undefined
    const skipped = new Map<string, string>()

    const run = async (trial: Trial, check: ScenarioCheck): Promise<Outcome> => {
      const { name, length, questions } = trial.scenario
      const skip = (reason: string): Outcome => {
        skipped.set(name, reason)
        return { ...notRun(reason), ...(options.scenarios && { requested: true }) }
      }
      if (length && !runsLong) return skip('a long scenario runs only with gpu: true, or with longDocumentTokens')
      try {
        await trial.baseline()
      } catch (error) {
        if (isDoesNotFit(error)) return skip(`the scenario does not fit the backend: ${printable(error.message, 200)}`)
        throw error
      }
      if (check.needsTwoQuestions && Object.keys(questions).length < 2) return notRun('it needs two or more questions')
      return check.run(trial, branchBatchSize)
    }

    return {
      checks: trials.flatMap((trial) =>
        checksFor(trial.scenario, checks).map((check) => ({
          name: `${printable(trial.scenario.name, 200)}: ${check.name}`,
          preparatory: check.preparatory === true,
          run: () => run(trial, check),
        })),
      ),
      figures: () => ({
        limits,
        scenarios: trials.flatMap(({ scenario, measured }) =>
          measured ? scenarioFigures(scenario.name, measured) : [],
        ),
        skipped: Array.from(skipped, ([name, reason]) => ({ name, reason })),
      }),
    }
  },
}

/** Holds a backend's shared-document path against fresh, one-at-a-time evaluation, with no test runner. */
export function runSharedDocument(options: SharedDocumentOptions): Promise<SharedDocumentResult> {
  return runGate(sharedDocumentGate, options)
}
