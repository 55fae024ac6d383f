import type { TestModule } from 'vitest/node'
import { firstMismatch } from '../gates/engine/part-identity.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { type GateFacts, partName } from '../report/report.ts'
import { fileKey, metaOf, pathOf } from './meta.ts'

/** `--merge-reports` is the last word, and Vitest keeps one run of each file, so a gate in parts fails there. */
export function unjoined(gate: GateFacts): GateFacts {
  const cases = gate.result?.shard
  if (!isPartial(cases)) return gate
  const message = `it has no verdict, since the blobs hold only ${partName({ cases })}. Join parts from MODEL_GATES_SHARD with model-gates merge.`
  return { ...gate, failures: [...gate.failures, { check: null, message }] }
}

/** What is wrong with the blobs given to `--merge-reports`. Vitest merges whatever it finds. */
export function shardProblems(modules: readonly TestModule[], blobs: number): string[] {
  const repeated = modules.find(({ id }, index) => modules.findIndex((one) => one.id === id) !== index)
  if (repeated) {
    const hint = 'Remove the stale blob; or for parts from MODEL_GATES_SHARD, use model-gates merge.'
    return [`${repeated.relativeModuleId} is in more than one blob. ${hint}`]
  }
  const stamps = modules.flatMap((module) => metaOf(module).modelGatesRun ?? [])
  const mismatch = firstMismatch(
    stamps.map(({ shard, commit }) => [partName({ files: shard }), { 'the commit': commit }]),
  )
  if (mismatch) return [`the shards are not of one run: ${mismatch}`]

  const shards = stamps.flatMap(({ shard }) => shard ?? [])
  const names = new Set(shards.map(({ index, count }) => `shard ${index} of ${count}`))
  const missing = [...new Set(shards.map(({ count }) => count))].flatMap((count) =>
    Array.from({ length: count }, (_, index) => `shard ${index + 1} of ${count}`).filter((name) => !names.has(name)),
  )
  // The files of one shard share one list.
  const lists = Array.from(new Set(stamps.map(({ files }) => files)), (files) => new Set(files))
  const listed = new Set(lists.flatMap((list) => [...list]))
  const ran = new Set(modules.map((module) => fileKey(module.project, pathOf(module))))
  const found = [...listed].filter((file) => ran.has(file)).length
  if (missing.length === 0 && found < listed.size && lists.some(({ size }) => size < listed.size))
    return [`only ${found} of ${listed.size} test files ran, since the shards split other lists of files`]
  // With fewer files than shards, the last shards have a blob and no file to name them. So has one that failed to start.
  const hasBlobs = blobs === names.size + missing.length
  if (hasBlobs && found > 0 && found === listed.size) return []
  const why = hasBlobs ? 'it ran none of its files, so see its log' : 'its blob was not given to --merge-reports'
  return missing.map((name) => `${name} is missing: ${why}`)
}
