import { describe, expect, test } from 'vitest'
import { compareTensors } from '../../../../src/kinds/tensor/index.ts'
import { run } from '../../../support/project.ts'
import { PYTHON, without } from '../../../support/python.ts'

const f32 = (...values) => Float32Array.from(values)
const typed = (type, ...values) => ({ data: Float64Array.from(values), dims: [values.length], type })
const passes = (candidate, reference, limits = {}) => compareTensors(candidate, reference, limits).pass

describe('the tolerance', () => {
  test.for([
    ['float64', 1e-7, 1e-7],
    ['float32', 1e-5, 1.3e-6],
    ['float16', 1e-5, 1e-3],
    ['bfloat16', 1e-5, 1.6e-2],
  ] as const)('for %s is atol %d and rtol %d, also beside a stricter type', ([type, atol, rtol]) => {
    for (const [reference, allowed] of [
      [0, atol],
      [1000, atol + 1000 * rtol],
    ] as const) {
      for (const other of [type, 'float64']) {
        expect(passes(typed(type, reference + allowed), typed(other, reference))).toBe(true)
        expect(passes(typed(type, reference + allowed * 1.01), typed(other, reference))).toBe(false)
      }
    }
  })

  test("gives torch.testing.assert_close's verdicts", async ({ skip }) => {
    skip(...without('torch'))
    const script = `import json, torch
torch.manual_seed(0)
cases = []
for name, rtol in [("float64", 1e-7), ("float32", 1.3e-6), ("float16", 1e-3), ("bfloat16", 1.6e-2)]:
    for _ in range(100):
        exact = torch.randn(3, dtype=torch.float64) * 100
        a, b = (x.to(getattr(torch, name)) for x in (exact * (1 + rtol * torch.randn(3, dtype=torch.float64)), exact))
        try: torch.testing.assert_close(a, b); close = True
        except AssertionError: close = False
        cases.append([name, a.tolist(), b.tolist(), close])
print(json.dumps(cases))`
    const cases = JSON.parse((await run(PYTHON, ['-c', script])).stdout)
    const ours = cases.map(([type, a, b]) => passes(typed(type, ...a), typed(type, ...b)))
    expect(ours).toEqual(cases.map((one) => one[3]))
    expect(new Set(ours).size).toBe(2)
  })

  test('is relative to the reference, and inclusive after binary rounding', () => {
    expect([1]).toBeCloseToTensor([2], { atol: 0, rtol: 0.5 })
    expect([2]).not.toBeCloseToTensor([1], { atol: 0, rtol: 0.5 })
    expect([0.52]).toBeCloseToTensor([0.5], { atol: 0.02, rtol: 0 })
    expect(f32(0.55)).toBeCloseToTensor(f32(0.5), { atol: 0.05, rtol: 0 })
    expect([0.520000001]).not.toBeCloseToTensor([0.5], { atol: 0.02, rtol: 0 })
    expect(f32(1 + 2 ** -23)).not.toBeCloseToTensor(f32(1), { atol: 0, rtol: 0 })
  })

  test('is exact for integers, past 2^53 too', () => {
    expect(Int32Array.of(100_000_001)).not.toBeCloseToTensor([100_000_000])
    expect(BigInt64Array.of(2n ** 62n + 1n)).not.toBeCloseToTensor(BigInt64Array.of(2n ** 62n))
    expect([2n ** 63n + 1n]).not.toBeCloseToTensor([2n ** 63n])
    expect(BigInt64Array.of(2n ** 62n + 1n, 5n)).toBeCloseToTensor([2n ** 62n + 1n, 5])
    expect(Uint8Array.of(3)).toBeCloseToTensor(Uint8Array.of(4), { atol: 1 })
  })
})
