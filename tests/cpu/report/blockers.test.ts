import { describe, expect, test } from 'vitest'
import { type Backend, defineBackend, runBackendAgreement } from '../../../src/core.ts'
import { BLOCKERS } from '../../../src/gates/engine/blockers.ts'
import { type GateResult, resultOf } from '../../../src/gates/engine/result.ts'
import { htmlPage } from '../../../src/report/html/page.ts'
import { markdownSummary } from '../../../src/report/markdown.ts'
import { terminalSummary } from '../../../src/report/terminal.ts'
import { PASSED, reportOf, schemaErrors, suite } from './support.ts'

test.each(BLOCKERS)('%s is a note, and blocks a release unless that gate is allowed it', async (kind) => {
  const result = resultOf('contract', [PASSED], [], { figures: {}, blockers: [{ kind, message: 'a planted doubt' }] })
  expect(result).toMatchObject({ pass: true, notes: ['a planted doubt'] })

  const gates = [suite('healthy'), suite('doubtful', result)]
  const release = (allow = {}) => reportOf(gates, { release: true }, { allow })
  expect(reportOf(gates).verdict).toBe('passed')
  expect(release().verdict).toBe('failed')
  expect(release({ [kind]: ['doubtful'] }).verdict).toBe('passed')
  expect(release({ [kind]: ['healthy'], skipped: [/./] }).verdict).toBe('failed')

  for (const report of [reportOf(gates), release(), release({ [kind]: ['doubtful'] })]) {
    expect(schemaErrors(report)).toEqual([])
    for (const summary of [terminalSummary(report).join('\n'), await markdownSummary(report), await htmlPage(report)])
      expect(summary.match(/a planted doubt/g)).toHaveLength(1)
  }
})

const kinds = ({ blockers = [] }: GateResult) => blockers.map(({ kind }) => kind)
const cases = ['1', '2', '3'].map((state) => ({ state, options: ['a', 'b'] }))
const classify = ({ state }: any) => [state / 10, 1 - state / 10]
const live = () => defineBackend({ name: 'live', open: () => ({ classify }) })

describe('a stored answer', () => {
  const stored = (writesAt?: string): Backend => ({
    name: 'stored',
    open({ onRecord }) {
      if (writesAt === 'open') onRecord!()
      return { replayed: true, classify: (input) => (input.state === writesAt && onRecord!(), classify(input)) }
    },
  })

  test.each([
    [undefined, []],
    ['open', ['freshRecording']],
    ['3', ['freshRecording']],
  ])('of the reference, written at %s, gives %j', async (writesAt, expected) => {
    expect(kinds(await runBackendAgreement({ reference: stored(writesAt), candidate: live(), cases }))).toEqual(
      expected,
    )
  })

  test('of the candidate is no measurement', async () => {
    const result = await runBackendAgreement({ reference: live(), candidate: stored(), cases })
    expect(kinds(result)).toEqual(['replayedCandidate'])
  })
})
