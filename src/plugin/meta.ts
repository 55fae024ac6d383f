import { join, relative, sep } from 'node:path'
import type { TestModule, TestProject } from 'vitest/node'
import { cpuDevice } from '../backends/cpu.ts'
import type { Shard } from '../gates/engine/result.ts'
import type { GateMeta } from '../report/record.ts'

/** What stands beside a skipped GPU test once the reporter has seen it. */
export const SHORT_GPU_NOTE = 'needs a GPU'

const REPLAYED_VARIABLES = ['GPU_TEST', 'GPU_DEVICE', 'GPU_API']

/** How a test file was run. It travels in a shard's blob, since the merge runs on another machine. */
export interface Stamp {
  shard?: Shard | undefined
  /** Only under `--shard`. */
  commit?: string | undefined
  /** Likewise: the test files that this shard took its share of, by `fileKey`. */
  files?: string[] | undefined
  release: boolean
  processor?: string
  env: Record<string, string>
}

let processor: string | undefined

export function stampOf(run: Omit<Stamp, 'env'>): Stamp {
  const set = REPLAYED_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))
  return { ...run, processor: (processor ??= cpuDevice().name), env: Object.fromEntries(set) }
}

/** A test file in this checkout. The `moduleId` of a merged one is its path on the machine that ran it. */
export function pathOf({ project, moduleId, relativeModuleId }: TestModule): string {
  return project.vitest.state.blobs ? join(project.config.root, relativeModuleId).replaceAll(sep, '/') : moduleId
}

/** Names a project's test file alike on every machine. */
export function fileKey({ name, config }: TestProject, path: string): string {
  return `${name}:${relative(config.root, path).replaceAll(sep, '/')}`
}

export function metaOf(task: { meta(): object }): GateMeta & { modelGatesRun?: Stamp } {
  return task.meta()
}
