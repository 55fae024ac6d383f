import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { probeModel, runBackendAgreement } from '../../../../src/core.ts'
import { seededCases, seededClassifier } from '../../../support/classifiers.ts'
import { runCli, scratch } from '../../../support/project.ts'

const cases = seededCases(60)
const reference = seededClassifier('reference')

describe('the file', () => {
  const sample = join(import.meta.dirname, 'data', 'calibration-v1.json')
  const gate = (limits: string) => runBackendAgreement({ reference, candidate: reference, cases, limits })

  test('of format version 1 opens, also as Windows saves it', async () => {
    const text = readFileSync(sample, 'utf8')
    const saved = join(
      scratch({ 'limits.json': Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le') }),
      'limits.json',
    )
    for (const path of [sample, saved]) expect((await gate(path)).limits).toEqual(JSON.parse(text).limits)
  })

  test.each([
    ['{ "kind": "calibration", "format_version": 2 }', 'has format version 2'],
    ['{ "maxError": 0.1 }', 'is not a calibration'],
    ['{', 'is not valid JSON'],
  ])('%s is refused', async (text, cause) => {
    await expect(gate(join(scratch({ 'limits.json': text }), 'limits.json'))).rejects.toThrow(cause)
  })

  test('goes from model-gates calibrate to model-gates agree', async () => {
    const [probe, sharper] = [await probeModel({ gain: 0.5 }), await probeModel({ gain: 0.55 })]
    const cwd = scratch({ 'text.txt': probe.texts[0] })
    const shared = ['--reference', probe.onnx, '--tokenizer', probe.tokenizer, '--texts', 'text.txt']
    const agree = async (model: string) =>
      (await runCli(['agree', ...shared, '--candidate', model, '--limits', 'limits.json'], { cwd })).code
    expect((await runCli(['calibrate', ...shared, '--out', 'limits.json'], { cwd })).code).toBe(0)
    expect([await agree(probe.onnx), await agree(sharper.onnx)]).toEqual([0, 1])
  })
})
