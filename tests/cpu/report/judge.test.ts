import { expect, test } from 'vitest'
import type { ModelGatesOptions } from '../../../src/plugin/options.ts'
import type { GateFacts } from '../../../src/report/report.ts'
import { PASSED, reportOf, resultOf, suite } from './support.ts'

const verdict = (gates: GateFacts[], options?: ModelGatesOptions) => reportOf(gates, { release: true }, options).verdict
const failure = [{ check: null, message: 'planted' }]
const matcher = (more: object) => ({
  result: null,
  matchers: [
    { matcher: 'm', negated: false, omitted: 0, verdict: { pass: true, compared: true, message: '', ...more } },
  ],
})

test.each<[string, string, Partial<GateFacts>]>([
  ['skipped', 'whole', { result: null, skip_reason: 'skipped' }],
  ['skipped', 'one check', { result: resultOf([PASSED, { ...PASSED, status: 'not-run', requested: true }]) }],
  ['skipped', 'a baseline rewritten', matcher({ baseline: { status: 'updated' } })],
  ['flaky', 'retried', { retried_failures: failure }],
  ['expectedFailure', 'caught', { expected_failures: failure }],
  ['strictLimit', 'missed', { result: resultOf([{ ...PASSED, strict_limit_missed_by: 0.01 }]) }],
  ['device', 'the CPU', { gpu: true, devices: [{ kind: 'cpu', name: 'cpu' }] }],
  ['device', 'none opened', { gpu: true }],
  ['device', 'software, without gpu: true', { devices: [{ kind: 'software', name: 'llvmpipe' }] }],
])('%s (%s) blocks a release by itself, unless that gate is allowed that exception', (kind, _, facts) => {
  const gates = [suite('healthy'), suite('doubtful', undefined, facts)]
  expect(reportOf(gates).verdict).toBe('passed')
  expect(verdict(gates)).toBe('failed')
  expect(verdict(gates, { allow: { [kind]: ['doubtful'] } })).toBe('passed')
  expect(verdict(gates, { allow: { [kind]: ['doubt', 'healthy'] } })).toBe('failed')
  expect(verdict(gates, { allow: { [kind === 'flaky' ? 'skipped' : 'flaky']: [/./] } })).toBe('failed')
})

test('a hardware GPU, a compared baseline and a weak gate block nothing', () => {
  const weak = { weak: true, faults: [{ name: 'NaN', status: 'missed', message: '' }] }
  expect(
    verdict([
      suite('gpu', undefined, { gpu: true, devices: [{ kind: 'hardware', name: 'a GPU' }] }),
      suite('baseline', undefined, matcher({ baseline: { status: 'compared' } })),
      suite('weak', resultOf([PASSED], { strength: weak })),
    ]),
  ).toBe('passed')
})

test('nothing allows a failed gate, or a required one that did not run and pass', () => {
  const allow = { skipped: [/./], flaky: [/./], expectedFailure: [/./], noGates: true }
  const skipped = suite('it', undefined, { result: null, skip_reason: 'skipped' })
  expect(verdict([suite('it', resultOf([{ ...PASSED, status: 'failed' }]))], { allow })).toBe('failed')
  expect(verdict([suite('it', undefined, { expected_failures: failure })], { allow, require: ['it'] })).toBe('failed')
  expect(verdict([skipped, suite('other')], { allow, require: ['it'] })).toBe('failed')
  expect(verdict([skipped], { allow: { skipped: [/./] } })).toBe('failed')
  expect(verdict([skipped], { allow })).toBe('unchecked')
})
