import { relative, resolve } from 'node:path'
import type { SerializedError } from 'vitest'
import type { TestModule, TestRunEndReason, Vitest } from 'vitest/node'
import { isGateInputError } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { readShard } from '../gates/engine/shard.ts'
import { judgeRun } from '../report/judge.ts'
import { DEFAULT_REPORT_DIR, type GateFacts, type Run } from '../report/report.ts'
import { terminalSummary } from '../report/terminal.ts'
import { writeReport } from '../report/write.ts'
import { collect } from './collect.ts'
import { metaOf } from './meta.ts'
import { obsoleteBaselines } from './obsolete-baselines.ts'
import { type ModelGatesOptions, toPolicy } from './options.ts'
import { shardProblems } from './shards.ts'

interface RunEnding {
  modules: readonly TestModule[]
  unhandled: readonly SerializedError[]
  reason: TestRunEndReason
  options: ModelGatesOptions[]
  release: boolean
  colour: boolean
}

/** Judges the run, sets its exit code and writes its report. Resolves to the lines for the terminal. */
export async function finish(vitest: Vitest, ending: RunEnding): Promise<string[]> {
  const { modules, unhandled, reason, options, colour } = ending
  const { config, state } = vitest
  // Forgetting the variable in the job that merges must not turn release mode off.
  const release = ending.release || modules.some((module) => metaOf(module).modelGatesRun?.release)
  const interrupted = reason === 'interrupted'
  const collected = [...new Set(modules)].map((module) => collect(module, interrupted))
  const gates = collected.flatMap((one) => one.gates)
  const problems = state.blobs ? shardProblems(modules, state.blobs.executionTimes.length) : []
  const part = partOf(vitest, gates)
  const obsolete = await obsoleteBaselines(modules)
  const notices = obsolete.map((path) => `no test uses this baseline, so delete it: ${relative(config.root, path)}`)
  if (gates.length === 0 && problems.length === 0 && !release && !part) return notices.map((one) => printable(one, 400))

  const counted = release || !config.dangerouslyIgnoreUnhandledErrors ? unhandled : []
  const errors = [
    ...problems,
    ...collected.flatMap((one) => one.errors),
    ...counted.map(({ message }) => `unhandled error: ${message}`),
    ...(interrupted ? ['the run was stopped before its end'] : []),
  ]
  const report = judgeRun({ release, part, policy: toPolicy(options), errors, notices, gates })
  if (report.verdict === 'failed') process.exitCode = 1

  const lines = terminalSummary(report, { colour })
  const reportDir = options.find((one) => one.reportDir)?.reportDir ?? DEFAULT_REPORT_DIR
  try {
    return [...lines, await writeReport(report, resolve(config.root, reportDir))]
  } catch (error) {
    if (!isGateInputError(error)) throw error
    // An older report may be lying there, and a release must not be shipped with it.
    if (release) process.exitCode = 1
    return [...lines, `The report is not complete: ${error.message}`]
  }
}

function partOf({ config, state }: Vitest, gates: GateFacts[]): Run['part'] {
  const split = gates.find(({ result }) => result?.shard)?.result?.shard ?? readShard()
  const files = state.blobs || config.shard?.count === 1 ? undefined : config.shard
  if (!split && !files) return null
  return { ...(files && { files }), ...(split && { cases: { index: split.index, count: split.count } }) }
}
