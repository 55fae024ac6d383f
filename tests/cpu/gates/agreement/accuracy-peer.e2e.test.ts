import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { pairedInterval } from '../../../../src/base/statistics.ts'
import { PYTHON, without } from '../../../support/python.ts'

// The definition, with no closed form: the constrained likelihood is maximised by finding the root of its slope.
const PEER = `
import json, sys
from scipy.optimize import brentq
from scipy.stats import norm

def interval(b, c, n):
    def z(d):
        slope = lambda q: b / (q + d) + c / q - 2 * (n - b - c) / (1 - 2 * q - d)
        low, high = max(0, -d) + 1e-15, (1 - d) / 2 - 1e-15
        q = low if slope(low) <= 0 else high if slope(high) >= 0 else brentq(slope, low, high, xtol=1e-15)
        return (b - c - n * d) / (n * (2 * q + d * (1 - d))) ** 0.5
    edge, seen, limit = 1 - 1e-9, (b - c) / n, norm.ppf(0.975)
    return [
        -1 if c == n else brentq(lambda d: z(d) - limit, -edge, min(seen, edge), xtol=1e-13),
        1 if b == n else brentq(lambda d: z(d) + limit, max(seen, -edge), edge, xtol=1e-13),
    ]

print(json.dumps([interval(*counts) for counts in json.load(sys.stdin)]))
`

test("the paired interval equals scipy's numerical solution on 1,000 seeded tables", (context) => {
  context.skip(...without('scipy'))
  const random = seededRandom(1)
  const upTo = (most: number) => Math.floor(random.next() ** 3 * (most + 1))
  const tables = Array.from({ length: 1000 }, (): [number, number, number] => {
    const pairs = 1 + upTo(3000)
    const broke = upTo(pairs)
    return [broke, upTo(pairs - broke), pairs]
  })
  const { stdout, stderr } = spawnSync(PYTHON, ['-c', PEER], { input: JSON.stringify(tables), encoding: 'utf8' })
  expect(stderr).toBe('')
  const theirs: number[] = JSON.parse(stdout).flat()
  const gaps = tables.flatMap((counts) => pairedInterval(...counts)).map((ours, at) => Math.abs(ours - theirs[at]))
  expect(Math.max(...gaps)).toBeLessThan(1e-9)
})
