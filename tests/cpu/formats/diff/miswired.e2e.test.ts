import { join } from 'node:path'
import { expect, test } from 'vitest'
import { diffModels } from '../../../../src/core.ts'
import { differenceLine } from '../../../../src/formats/diff/difference.ts'
import { ROOT, run, scratch } from '../../../support/project.ts'
import { PYTHON } from '../../../support/python.ts'
import { withoutQuantizers } from '../../../support/quantize.ts'

const SAID: Record<string, string | RegExp> = {
  other_zero: '/8/MatMul_quant: zero point of input 0: quantized with t7_zero_point → t4_zero_point',
  no_zero: '/8/MatMul_quant: zero point of input 0: quantized with t7_zero_point → absent',
  other_scale: "/8/MatMul_quant: scales: t7_scale × the weight's → t4_scale × second_scale",
  zero_for_scale: '→ t7_zero_point × second_scale',
  extra_factor: '→ t7_scale × first_scale × second_scale',
  conv_zero: 'table of /0/Gather',
  dq_scale: /t7_DequantizeLinear: scale of input 0: quantized with 0\.\d+ \(t7_scale\) → 0\.\d+ \(t3_scale\)/,
  dq_zero: 't4_DequantizeLinear: zero point of input 0: quantized with -128 (t3_zero_point) → absent',
  dq_cast: 'cast: absent → Cast',
  nan_range: 't7_QuantizeLinear: scale of the output: a finite scale that is not 0 → NaN (t7_scale)',
  relu_range: '/3/Relu: Relu → absent, and the zero point 0 (t3_zero_point) lets negative values through',
  chain_scale: /Sigmoid_quant: scale of input 0: .*\(t8_scale\) → .*\(t7_scale\)/,
  chain_output: /Sigmoid_quant: zero point of input 0: .*\(t2_zero_point\) → .*\(t8_zero_point\)/,
  gemm_zero: /Gemm_quant: zero point of input 0: .*\(t10_zero_point\) → .*\(t8_zero_point\)/,
  moved_scale: /5\/MatMul_quant: scale of input 0: .*\(t2_scale\) → .*\(t7_scale\)/,
  coarse: 'second of /8/MatMul: float32, rms 0.12 → int8, 32% off, since its scale is 9.9 times too large',
  coarse_columns: 'since 8 of the 64 scales read are up to 150 times too large',
  coarse_blocks: '4-bit, 37% off, since 16 of the 128 scales read',
  nan_scale: 'float32, rms 0.12 → int8, 4,096 values read are NaN',
  one_bias: 'first_bias of /6/Add: float32, rms 0.11 → float32, off in 1 of the 64 values read, with 30 for 0.023',
}

test("a fault in a quantizer's own nodes or scales is named, on either side", async ({ skip }) => {
  skip(...withoutQuantizers())
  const folder = scratch()
  expect(await run(PYTHON, [join(ROOT, 'tests', 'support', 'miswire_onnx.py'), folder])).toMatchObject({ code: 0 })
  const diff = (reference: string, candidate: string) =>
    diffModels({ reference: join(folder, `${reference}.onnx`), candidate: join(folder, `${candidate}.onnx`) })

  for (const [name, said] of Object.entries(SAID)) {
    const expected = typeof said === 'string' ? expect.stringContaining(said) : expect.stringMatching(said)
    expect.soft((await diff('sound', name)).differences.map(differenceLine), name).toEqual([expected])
    expect.soft((await diff(name, 'sound')).differences, `${name} as the reference`).toHaveLength(1)
  }
  expect((await diff('int8', 'other_zero')).differences).toMatchObject([{ node: '/8/MatMul', area: 'graph' }])

  for (const [reference, candidate, note] of [
    ['other_zero', 'other_zero', 'both sides are wired as no quantizer wires them, at /8/MatMul_quant'],
    ['untraced', 'untraced', '1 node (t7_DequantizeLinear) were not checked'],
    ['sound', 'late', 'when it runs, and that rounding was not checked'],
  ]) {
    const notes = expect.arrayContaining([expect.stringContaining(note)])
    expect(await diff(reference, candidate)).toMatchObject({ differences: [], notes })
  }
})
