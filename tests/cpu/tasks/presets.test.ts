import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runBackendAgreement } from '../../../src/core.ts'
import * as tasks from '../../../src/tasks/index.ts'
import { PRESET_NAMES, PRESETS } from '../../../src/tasks/presets.ts'
import { check } from '../../support/backends.ts'
import { blurred, embedder, rotated, texts } from '../../support/embedders.ts'
import { ROOT } from '../../support/project.ts'

const gate = (candidate, limits, more = {}): Promise<any> =>
  runBackendAgreement({ task: 'embed', reference: embedder('reference'), candidate, cases: texts(40), limits, ...more })
const noisy = embedder('noisy', (vector) => blurred(vector, 0.15))

test('every task has presets, and the manual gives each of their limits', () => {
  expect(Object.keys(PRESETS).sort()).toEqual([...Object.keys(tasks), 'texts'].sort())
  const rows = readFileSync(join(ROOT, 'docs', 'reference', 'limits.md'), 'utf8')
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
  for (const [task, presets] of Object.entries(PRESETS)) {
    const spelled = PRESET_NAMES.map((preset) =>
      Object.entries(presets[preset])
        .flatMap(([limit, value]) => (value === false ? [] : `\`${limit}\` ${value}`))
        .join(', '),
    )
    expect(rows).toContainEqual(['', `\`${task}\``, ...spelled, ''])
  }
})

test('a preset passes rounding that the defaults do not, and still fails a fault', async () => {
  expect((await gate(noisy, { preset: 'port' })).pass).toBe(false)
  expect(await gate(noisy, { preset: '8-bit' })).toMatchObject({ pass: true, limits: { minCosine: 0.94 } })
  expect((await gate(embedder('rotated', rotated), { preset: '4-bit' })).pass).toBe(false)
})

test("limits beside a preset override it, and a preset's overlaps apply only with queries", async () => {
  const limits = { preset: '8-bit', minCosine: 0.9999 }
  const result = await gate(noisy, limits)
  expect([result.pass, result.limits]).toEqual([false, { minCosine: 0.9999, maxNormError: 0.05 }])
  expect((await gate(noisy, limits, { queries: texts(3, 'query') })).limits).toMatchObject({ minOverlap: 0.75 })
})

test('only a failure on the default limits points to the presets', async () => {
  expect(check(await gate(noisy, {}), 'keeps the vectors').message).toContain("preset: '8-bit'")
  expect(check(await gate(noisy, { minCosine: 0.9999 }), 'keeps the vectors').message).not.toContain('preset')
})

test('an unknown preset is refused, with the known ones', async () => {
  await expect(gate(noisy, { preset: 'int8' })).rejects.toThrow(/preset must be .*"8-bit"/)
})
