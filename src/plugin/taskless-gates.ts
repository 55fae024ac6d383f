// Gates that Vitest has no test or suite for.
import type { TestModule } from 'vitest/node'
import type { Failure, GateFacts } from '../report/report.ts'
import { metaOf } from './meta.ts'
import { replayCommand } from './replay.ts'
import type { SourceScan } from './source-scan.ts'

const UNAWAITED: Failure = { check: null, message: 'it was still running when its file ended. Put await before it.' }

function inFile(module: TestModule, name: string): GateFacts {
  return {
    name,
    full_name: name,
    file: module.relativeModuleId,
    project: module.project.name,
    kind: 'matcher',
    gpu: false,
    devices: [],
    duration_ms: 0,
    replay: replayCommand(module),
    failures: [],
    expected_failures: [],
    retried_failures: [],
    skip_reason: null,
    result: null,
    matchers: [],
  }
}

/** Each is named after its test, or else its file. */
export function unassertedRuns(module: TestModule): GateFacts[] {
  return (metaOf(module).modelGatesUnasserted ?? []).map(({ gate, test, result }) => {
    const failure = result?.checks.find(({ status }) => status === 'failed')
    return {
      ...inFile(module, test ?? module.relativeModuleId),
      kind: gate,
      replay: replayCommand(module, test),
      unasserted: true,
      expected_failures: [failure ? { check: failure.name, message: failure.message } : UNAWAITED],
      result,
    }
  })
}

export function emptyTables(module: TestModule, source: SourceScan): GateFacts[] {
  const lines = [...module.children.allTests(), ...module.children.allSuites()].map(({ location }) => location?.line)
  // Without places, nothing can be told.
  if (module.errors().length > 0 || lines.every((line) => line === undefined)) return []
  const empty = source.tables().filter(({ from, to }) => !lines.some((line) => line && line >= from && line <= to))
  return empty.map(({ title }) => ({
    ...inFile(module, title),
    skip_reason: 'it was never declared, as happens when its table has no row',
  }))
}
