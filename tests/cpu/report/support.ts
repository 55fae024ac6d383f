import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import type { Check, GateResult } from '../../../src/gates/engine/result.ts'
import { type ModelGatesOptions, toPolicy } from '../../../src/plugin/options.ts'
import { judgeRun } from '../../../src/report/judge.ts'
import type { GateFacts, Report, Run } from '../../../src/report/report.ts'
import { ROOT } from '../../support/project.ts'

export function resultOf(checks: Check[], more: object = {}): GateResult {
  const pass = checks.some(({ status }) => status === 'passed') && checks.every(({ status }) => status !== 'failed')
  return { format_version: 1, gate: 'contract', pass, checks, backends: [], ...more }
}

export const PASSED: Check = { name: 'check', status: 'passed', message: 'fine' }

/** A suite's facts, as the reporter would collect them for this result. */
export function suite(name: string, result: GateResult = resultOf([PASSED]), more: Partial<GateFacts> = {}): GateFacts {
  return {
    name,
    full_name: name,
    file: 'gates.test.ts',
    project: '',
    kind: result.gate,
    gpu: false,
    devices: [],
    duration_ms: 1,
    replay: 'npx vitest run gates.test.ts',
    failures: result.checks
      .filter(({ status }) => status === 'failed')
      .map(({ name, message }) => ({ check: name, message })),
    expected_failures: [],
    retried_failures: [],
    skip_reason: null,
    result,
    matchers: [],
    ...more,
  }
}

export function reportOf(gates: GateFacts[], more: Partial<Run> = {}, options: ModelGatesOptions = {}): Report {
  return judgeRun({ release: false, part: null, policy: toPolicy([options]), errors: [], notices: [], gates, ...more })
}

const validate = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(join(ROOT, 'report.schema.json'), 'utf8')),
)

export function schemaErrors(report: unknown): string[] {
  return validate(report) ? [] : validate.errors!.map(({ instancePath, message }) => `${instancePath} ${message}`)
}
