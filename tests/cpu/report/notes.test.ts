import { expect, test } from 'vitest'
import { gateOutput } from '../../../src/cli/gate-output.ts'
import { compareGenerationOutputs, DoesNotFitError, runBackendAgreement } from '../../../src/core.ts'
import { GATES } from '../../../src/gates/index.ts'
import { htmlPage } from '../../../src/report/html/page.ts'
import { markdownSummary } from '../../../src/report/markdown.ts'
import { terminalSummary } from '../../../src/report/terminal.ts'
import { backend, seededCases } from '../../support/classifiers.ts'
import { matcherGate } from './every-gate.ts'
import { reportOf, schemaErrors, suite } from './support.ts'

test('every summary of a green run says what it left out', async () => {
  const classify = ({ state }: any) =>
    state === 'case 1'
      ? Promise.reject(new DoesNotFitError('long'))
      : state === 'case 0'
        ? [0.5, 0.3, 0.2]
        : [0.2, 0.3, 0.5]
  const reference = backend('old', { classify, replayed: true, unverified: ['model.onnx is absent'] })
  const result = await runBackendAgreement({
    reference,
    candidate: backend('new', { classify }),
    cases: seededCases(4),
  })
  const notes = ['1 of 4 cases skipped', 'the reference answered through a recording', 'model.onnx is absent']
  expect(result).toMatchObject({
    pass: true,
    notes,
    measured: { maxError: 0, maxFlipRate: 0, maxMeanKl: 0, maxP99Error: 0 },
  })

  const report = reportOf([suite('gate', result), matcherGate('texts', compareGenerationOutputs(['a', ''], ['a', '']))])
  expect(schemaErrors(report)).toEqual([])
  for (const summary of [terminalSummary(report).join('\n'), await markdownSummary(report), await htmlPage(report)]) {
    for (const note of [...notes, '1 empty on both sides']) expect(summary).toContain(note)
  }
  for (const note of notes) expect(gateOutput(result, GATES.agreement).summary).toContain(`! ${note}`)
})
