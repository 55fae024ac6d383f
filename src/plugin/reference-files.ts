import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { TestModule } from 'vitest/node'
import { distinctNames } from '../base/text.ts'
import { baselineFolder } from '../formats/baseline/location.ts'
import type { BaselineUse } from '../matchers/baseline/options.ts'
import type { MatcherRecord } from '../report/record.ts'
import type { GateFacts } from '../report/report.ts'
import { pathOf } from './meta.ts'

/** The files that a test held its outputs to: its baselines, and the `images` that it named. */
export function referenceFiles(
  module: TestModule,
  records: MatcherRecord[],
  images: string[],
): GateFacts['reference_files'] {
  const baselines = records.flatMap(({ verdict }) => (verdict as { baseline?: BaselineUse }).baseline?.file ?? [])
  const paths = [...new Set(baselines)].map((file) => join(baselineFolder(pathOf(module)), file)).concat(images)
  const names = distinctNames(paths.map((path) => basename(path)))
  return paths.length > 0 ? Object.fromEntries(paths.map((path, at) => [names[at]!, sha256Of(path)])) : undefined
}

function sha256Of(path: string): string | null {
  try {
    return hash('sha256', readFileSync(path))
  } catch {
    return null
  }
}
