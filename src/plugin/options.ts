import { checkOptions, is, rule, type Rules } from '../base/options.ts'
import { forEachException, type Pattern, type Policy } from '../report/policy.ts'

/** A string is a gate's whole name, alone or as "describe > gate". In `allow`, "gate > check" names one check. */
type Names = readonly (string | RegExp)[]

export interface ModelGatesOptions {
  /** Gates that must run and pass under `MODEL_GATES_RELEASE=1`. */
  require?: Names
  /** What does not block a release, for the gates named. The report shows each use. */
  allow?: {
    /** It did not run, or a check that was asked for did not. */
    skipped?: Names
    /** It passed only on a retry. */
    flaky?: Names
    /** A GPU gate ran on a software device or the CPU. */
    device?: Names
    /** It missed a strict limit under a characterisation bound. */
    strictLimit?: Names
    /** It failed under `test.fails`, or the test caught the failure. */
    expectedFailure?: Names
    /** A `runX` in this test failed, and no `expect` looked at its result. */
    unasserted?: Names
    /** Only its candidate refused some cases, and it gave no `maxSkipRate`. */
    refusedCases?: Names
    /** Its candidate answered through a recording. */
    replayedCandidate?: Names
    /** Its reference was recorded during this run. */
    freshRecording?: Names
    /** It has one model on both sides. */
    sameModel?: Names
    /** Its outputs do not depend on the input. */
    constantOutputs?: Names
    /** A run in which no gate ran. */
    noGates?: boolean
  }
  /** Where the report goes, from Vitest's root. Default: `model-gates-report`. */
  reportDir?: string
}

const name = is.either(is.text, is.regExp)
const names = rule(
  'an array of names and regular expressions',
  (value) => Array.isArray(value) && value.every((one) => !name(one)),
)

const RULES: Rules<ModelGatesOptions> = { require: names, allow: is.object, reportDir: is.text }

export function checkPluginOptions(options: ModelGatesOptions): void {
  checkOptions('modelGates', options, RULES)
  checkOptions('modelGates: allow', options.allow ?? {}, { ...forEachException(() => names), noGates: is.boolean })
}

/** One policy for the run, from the options of the root and of every project. */
export function toPolicy(all: ModelGatesOptions[]): Policy {
  const gather = (pick: (options: ModelGatesOptions) => Names | undefined): Pattern[] => {
    const patterns = all.flatMap((options) => pick(options) ?? [])
    const distinct = new Map(patterns.map((one) => [typeof one + String(one), one]))
    return [...distinct.values()].map((one) =>
      typeof one === 'string' ? one : { source: one.source, flags: one.flags },
    )
  }
  return {
    require: gather((options) => options.require),
    allow: {
      ...forEachException((kind) => gather(({ allow }) => allow?.[kind])),
      noGates: all.some(({ allow }) => allow?.noGates),
    },
  }
}
