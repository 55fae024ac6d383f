// The comparisons behind the tensor, choice and probability matchers, beside numpy and PyTorch on the same values.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { interpreter } from '../dist/backends/python/process.js'
import { seededRandom } from '../dist/base/random.js'
import { table } from '../dist/base/text.js'
import { compareChoice, compareProbability, compareTensors } from '../dist/core.js'
import { argmax } from '../dist/kinds/distribution/measure-row.js'
import { cpuMs, held } from './measure.ts'

const VALUES = 50_000_000
const [ROWS, WIDTH] = [512, 128_256]
const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
const random = seededRandom('kernels')

const NORMALS = Float32Array.from(
  { length: 2 ** 21 },
  () => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next()),
)

/** Fills `target` with `base` plus normal noise of this standard deviation. Two shifted runs of draws make it quickly. */
function fill(target: Float32Array, deviation: number, base?: Float32Array): Float32Array {
  const scale = deviation * Math.SQRT1_2
  for (let start = 0; start < target.length; start += WIDTH) {
    const [one, other] = [random.below(NORMALS.length - WIDTH), random.below(NORMALS.length - WIDTH)]
    for (let at = 0; at < WIDTH && start + at < target.length; at++) {
      target[start + at] = (base ? base[start + at]! : 0) + scale * (NORMALS[one + at]! + NORMALS[other + at]!)
    }
  }
  return target
}

function bestOf<T>(count: number, work: () => T): { result: T; first: number; best: number } {
  const runs = Array.from({ length: count }, () => {
    const start = cpuMs()
    return { result: work(), ms: cpuMs() - start }
  })
  return { result: runs[0]!.result, first: runs[0]!.ms, best: Math.min(...runs.map(({ ms }) => ms)) }
}

function peers(candidate: Float32Array, reference: Float32Array, ...args: string[]): Record<string, number> {
  const paths = Object.entries({ candidate, reference }).map(([name, values]) => {
    writeFileSync(join(folder, name), values)
    return join(folder, name)
  })
  const env = {
    ...process.env,
    // A second thread spins while it waits, which would count as the peer's CPU time.
    OMP_NUM_THREADS: '1',
    OPENBLAS_NUM_THREADS: '1',
    // Where these are set, they hold numpy to an older processor's kernels.
    OPENBLAS_CORETYPE: undefined,
    OPENBLAS_L2_SIZE: undefined,
  }
  const script = join(import.meta.dirname, 'kernel_peers.py')
  return JSON.parse(execFileSync(interpreter({}), [script, ...paths, ...args], { env, encoding: 'utf8' }))
}

/** What is held now, and the most ever held: an earlier peak can hide growth in the second. */
const memory = (): number[] => [process.memoryUsage.rss(), 1024 * process.resourceUsage().maxRSS]
const ms = (time: number): string => time.toFixed(0)

function closeness(): string[] {
  const reference = fill(new Float32Array(VALUES), 1)
  const candidate = fill(new Float32Array(VALUES), 1e-6, reference)
  const changes = {
    passing: () => {},
    'one value fails': () => (candidate[VALUES - 7]! += 1),
    'most values fail': () => fill(candidate, 1e-3, reference),
  }
  const rows = Object.entries(changes).map(([name, change]) => {
    change()
    const before = memory()
    const { result, first, best } = bestOf(3, () => compareTensors(candidate, reference))
    const extra = Math.max(...memory().map((bytes, index) => bytes - before[index]!)) / 2 ** 20
    const { pass, numpy, torch } = peers(candidate, reference)
    assert.equal(result.pass, pass)
    const speedUp = Math.min(numpy!, torch!) / best
    const met = speedUp >= 5 && extra < 16
    return [
      name,
      ms(best),
      ms(first),
      ms(numpy!),
      ms(torch!),
      speedUp.toFixed(1),
      extra.toFixed(1),
      met ? 'met' : 'MISSED',
    ]
  })
  return table(
    ['50 million float32', 'ms', 'first call', 'numpy', 'torch', 'times as fast', 'extra MiB', '5 times, 16 MiB'],
    rows,
  )
}

function logits(): string[] {
  const dims = [ROWS, WIDTH]
  const reference = fill(new Float32Array(ROWS * WIDTH), 3)
  const candidate = new Float32Array(ROWS * WIDTH)
  const changes = {
    'noise 0.01': () => fill(candidate, 0.01, reference),
    'noise 0.1': () => fill(candidate, 0.1, reference),
    'noise 0.1, and each top lowered'() {
      for (let start = 0; start < candidate.length; start += WIDTH)
        candidate[start + argmax(reference.subarray(start, start + WIDTH))]! -= 10
    },
  }
  const reading = { activation: 'softmax', dims } as const
  const rows = Object.entries(changes).map(([name, change]) => {
    change()
    // In turns, since the machine's speed drifts.
    const rounds = Array.from({ length: 5 }, () => ({
      choice: bestOf(3, () => compareChoice(candidate, reference, reading)),
      probability: bestOf(3, () => compareProbability(candidate, reference, { ...reading, maxMeanKl: 0.001 })),
      peer: peers(candidate, reference, String(WIDTH)),
    }))
    const result = { ...rounds[0]!.choice.result, ...rounds[0]!.probability.result }
    const { flips, error, kl } = rounds[0]!.peer
    assert('flipped' in result && 'meanKl' in result)
    assert.equal(result.flipped + result.nearTies, flips)
    for (const [ours, theirs] of [
      [result.maxError, error!],
      [result.meanKl!, kl!],
    ] as const)
      assert(Math.abs(ours - theirs) < 1e-10, `${ours}, and numpy ${theirs}`)
    const [choice, probability, numpy] = [
      Math.min(...rounds.map((round) => round.choice.best)),
      Math.min(...rounds.map((round) => round.probability.best)),
      Math.min(...rounds.map((round) => round.peer.numpy!)),
    ]
    return [
      `${name}: ${flips} flips`,
      ms(choice),
      ms(probability),
      ms(numpy),
      ...held((choice + probability) / numpy, 0.9),
    ]
  })
  return table(['512 × 128,256 logits', 'choice, ms', 'probability', 'numpy', "times numpy's time", '0.9 times'], rows)
}

try {
  console.log([...closeness(), '', ...logits()].join('\n'))
} finally {
  rmSync(folder, { recursive: true })
}
