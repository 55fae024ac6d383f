import { relative } from 'node:path'
import type { SerializedError } from 'vitest'
import type { TestModule, TestRunEndReason, Vitest } from 'vitest/node'
import { isGateInputError } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { notOfCheckout } from '../gates/engine/part-identity.ts'
import { againstBase } from '../report/compare/index.ts'
import { judgeRun } from '../report/judge.ts'
import type { GateFacts, Run } from '../report/report.ts'
import { terminalSummary } from '../report/terminal.ts'
import { writeJson, writeReport } from '../report/write.ts'
import { collect } from './collect.ts'
import { metaOf } from './meta.ts'
import { obsoleteBaselines } from './obsolete-baselines.ts'
import { type ModelGatesOptions, toPolicy } from './options.ts'
import { shardProblems, unjoined } from './shards.ts'

interface RunEnding {
  modules: readonly TestModule[]
  unhandled: readonly SerializedError[]
  reason: TestRunEndReason
  options: ModelGatesOptions[]
  release: boolean
  part: Run['part']
  commit: string | undefined
  reportDir: string
  /** The folder or file in `MODEL_GATES_BASE`. */
  base: string | undefined
  colour: boolean
}

/** Judges the run, sets its exit code and writes its report. `lines` are for the terminal. */
export async function finish(vitest: Vitest, ending: RunEnding): Promise<{ lines: string[]; reported: boolean }> {
  const { modules, unhandled, reason, options, commit, reportDir, base, colour } = ending
  const { config, state } = vitest
  // Forgetting the variable in the job that merges must not turn release mode off.
  const release = ending.release || modules.some((module) => metaOf(module).modelGatesRun?.release)
  const interrupted = reason === 'interrupted'
  const collected = [...new Set(modules)].map((module) => collect(module, interrupted))
  const gates = collected.flatMap((one) => (state.blobs ? one.gates.map(unjoined) : one.gates))
  const problems = state.blobs ? shardProblems(modules, state.blobs.executionTimes.length) : []
  const part = state.blobs ? null : withSplit(ending.part, gates)
  const obsolete = await obsoleteBaselines(modules)
  const notices = obsolete.map((path) => `no test uses this baseline, so delete it: ${relative(config.root, path)}`)
  if (state.blobs && problems.length === 0) {
    const commits = modules.map((module) => metaOf(module).modelGatesRun?.commit)
    const elsewhere = notOfCheckout(commits, config.root)
    if (elsewhere) (release ? problems : notices).push(elsewhere)
  }
  if (gates.length === 0 && problems.length === 0 && !release && !part && !base)
    return { lines: notices.map((one) => printable(one, 400)), reported: false }

  const counted = release || !config.dangerouslyIgnoreUnhandledErrors ? unhandled : []
  const errors = [
    ...problems,
    ...collected.flatMap((one) => one.errors),
    // A blob loses the message of a worker's death.
    ...counted.map(({ message }) => `unhandled error: ${message ?? 'see the log of its shard'}`),
    ...(interrupted ? ['the run was stopped before its end'] : []),
  ]
  const run = {
    release,
    part: isOnlyPart(part) ? null : part,
    commit,
    policy: toPolicy(options),
    errors,
    notices,
    gates,
  }
  let report = judgeRun(run)
  // Before the report is written, since the base may lie in its folder. A part leaves this to the merge.
  const compared = base && !run.part && { comparison: await againstBase(base, report, reportDir) }
  Object.assign(report, compared)
  let where: string
  try {
    where = await writeReport(report, reportDir)
    if (isOnlyPart(part)) await writeJson({ ...report, part, commit }, reportDir)
  } catch (error) {
    if (!isGateInputError(error)) throw error
    where = `The report is not complete: ${error.message}`
    // A release must not be shipped without its report, and what was written of that must not say that it passed.
    if (release) {
      report = judgeRun({ ...run, errors: [...errors, `the report is not complete: ${error.message}`] })
      Object.assign(report, compared)
      await writeReport(report, reportDir).catch(() => {})
    }
  }
  if (report.verdict === 'failed') process.exitCode = 1
  const later = base && run.part ? ['A part is not compared with the base. Set MODEL_GATES_BASE for the merge.'] : []
  return { lines: [...terminalSummary(report, { colour }), ...later, where], reported: true }
}

/** Part 1 of 1 is the whole run. It leaves a part all the same, for the merge job of a matrix of one. */
const isOnlyPart = (part: Run['part']): boolean => part?.cases?.count === 1 && !part.files

/** A test may have set the variable for itself. */
function withSplit(part: Run['part'], gates: GateFacts[]): Run['part'] {
  const split = gates.find(({ result }) => result?.shard)?.result?.shard
  return split ? { ...part, cases: { index: split.index, count: split.count } } : part
}
