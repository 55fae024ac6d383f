import type { TestModule } from 'vitest/node'
import { metaOf } from './meta.ts'

/** What is wrong with the blobs given to `--merge-reports`. Vitest merges whatever it finds. */
export function shardProblems(modules: readonly TestModule[], blobs: number): string[] {
  const repeated = modules.find(({ id }, index) => modules.findIndex((one) => one.id === id) !== index)
  if (repeated) {
    const hint = 'Remove the stale blob; or for parts from MODEL_GATES_SHARD, use model-gates merge.'
    return [`${repeated.relativeModuleId} is in more than one blob. ${hint}`]
  }
  const shards = modules.flatMap((module) => metaOf(module).modelGatesRun?.shard ?? [])
  const names = new Set(shards.map(({ index, count }) => `shard ${index} of ${count}`))
  const missing = [...new Set(shards.map(({ count }) => count))].flatMap((count) =>
    Array.from({ length: count }, (_, index) => `shard ${index + 1} of ${count}`).filter((name) => !names.has(name)),
  )
  // With fewer files than shards, the last shards have a blob and no file to name them.
  const empty = modules.length === names.size && blobs === names.size + missing.length
  return empty ? [] : missing.map((name) => `${name} is missing: its blob was not given to --merge-reports`)
}
