import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { GateEntry, Report } from '../../../src/report/report.ts'
import { project } from '../../support/project.ts'
import { schemaErrors } from '../report/support.ts'

export const RELEASE = { MODEL_GATES_RELEASE: '1' }

// A gate whose checks the test writes, so that each way of ending can be planted.
const HELPERS = `
import { describeGate } from './vitest-model-gates/dist/suites/describe-gate.js'

export const pass = (more) => ({ status: 'passed', message: 'fine', ...more })
export const fail = (message = 'planted') => ({ status: 'failed', message })
export const notRun = (more) => ({ status: 'not-run', message: 'too long for the model', ...more })
export const good = [0.9, 0.1]
export const bad = [0.1, 0.9]

/** checks: { name: (session) => outcome }, or a function that gives them afresh for each run. */
export function describeFake(name, checks = { check: () => pass() }, options = {}) {
  const plan = (_, session) => ({
    checks: Object.entries(typeof checks === 'function' ? checks() : checks).map(([name, run]) => ({
      name,
      preparatory: name === 'opens',
      run: async () => run(session),
    })),
    findings: () => ({ figures: {} }),
  })
  describeGate({ kind: 'contract', plan }, name, options)
}
`

const IMPORTS = `import { afterAll, beforeAll, describe, expect, test } from 'vitest'; import { bad, describeFake, fail, good, notRun, pass } from './node_modules/helpers.js'\n`

/** A project whose test files have the helpers in scope. `options` and `test` are source text for the config. */
export function gatesProject(tests: Record<string, string>, options = '', test = '{}', linked = false): string {
  return project(
    {
      'vitest.config.js': `import { modelGates } from 'vitest-model-gates/plugin'
export default { plugins: [modelGates(${options})], test: ${test} }`,
      'node_modules/package.json': '{ "type": "module" }',
      'node_modules/helpers.js': HELPERS,
      ...Object.fromEntries(Object.entries(tests).map(([name, source]) => [name, IMPORTS + source])),
    },
    { config: false, linked },
  )
}

/** The run's report.json, which must keep the schema. */
export function reportIn(folder: string, reportDir = 'model-gates-report'): Report {
  const report = JSON.parse(readFileSync(join(folder, reportDir, 'report.json'), 'utf8'))
  expect(schemaErrors(report)).toEqual([])
  return report
}

/** Each gate's status, and the kinds of its findings. */
export function endings({ gates }: Report): Record<string, string> {
  const ending = ({ status, findings }: GateEntry) =>
    [status, ...findings.map(({ kind, allowed }) => (allowed ? `${kind} allowed` : kind))].join(', ')
  return Object.fromEntries(gates.map((gate) => [gate.name, ending(gate)]))
}

export function withoutTimings(report: Report): unknown {
  return JSON.parse(JSON.stringify(report, (key, value) => (/_ms$|^created_at$/.test(key) ? undefined : value)))
}
