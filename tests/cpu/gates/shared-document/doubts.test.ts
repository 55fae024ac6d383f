import { expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { question, runSharedDocument } from '../../../../src/core.ts'
import { terminalSummary } from '../../../../src/report/terminal.ts'
import { reportOf, suite } from '../../report/support.ts'
import { scenario, scripted } from './scripted.ts'

const by = (...input: unknown[]) => 0.05 + 0.9 * seededRandom(JSON.stringify(input)).next()
const sound = () => scripted({ first: ({ state }, one) => by(state, one) })
function stale() {
  let first: unknown
  return scripted({ first: ({ state }, one) => by((first ??= state), one) })
}

const own = { ...scenario, secondDocument: { state: 'Another message, with other answers.' } }
const lone = { ...scenario, name: 'lone', questions: { refund: question.noul('Refund?') } }

test.each<[string, () => any, object, string[]]>([
  ['sound, on the built-in scenarios', sound, {}, []],
  ['sound, with a second document', sound, { scenarios: [own], checks: ['agreement', 'second-document'] }, []],
  ['sound, with one question', sound, { scenarios: [lone], checks: ['agreement'] }, []],
  [
    'sound, where one scenario suits the check',
    sound,
    { scenarios: [lone, scenario], checks: ['agreement', 'alone'] },
    [],
  ],
  ['stale in both modes', stale, {}, ['constantOutputs']],
  ['stale, with a second document', stale, { scenarios: [own] }, ['skipped', 'constantOutputs']],
  [
    'stale, with the check named',
    stale,
    { scenarios: [scenario], checks: ['agreement', 'second-document'] },
    ['skipped'],
  ],
  ['a constant', scripted, { scenarios: [scenario], checks: ['agreement'] }, ['constantOutputs']],
  [
    'an even split',
    () => scripted({ first: () => 0.5 }),
    { scenarios: [lone], checks: ['agreement'] },
    ['constantOutputs'],
  ],
  ['a check that no scenario suits', sound, { scenarios: [lone], checks: ['agreement', 'alone'] }, ['skipped']],
  ['a batch size that is not reported', sound, { scenarios: [scenario], branchBatchSize: 2 }, ['skipped']],
])('what blocks a release: %s', async (_, backend, options, kinds) => {
  const result = await runSharedDocument({ backend: backend(), ...options })
  expect(result.pass).toBe(true)
  const report = reportOf([suite('cache', result)])
  const { findings } = report.gates[0]!
  expect(findings.map(({ kind }) => kind)).toEqual(kinds)
  for (const { message } of findings) expect(terminalSummary(report).join('\n')).toContain(message)
})
