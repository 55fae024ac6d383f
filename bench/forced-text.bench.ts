// The whole command on a text, beside llama-perplexity's two runs on the same file. Each is pinned to one core, and
// timed in CPU time, in turns.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { median, sum } from '../dist/base/statistics.js'
import { llamaCpp, recorded, runBackendAgreement } from '../dist/core.js'
import { smolLm2Gguf } from '../scripts/smollm2.ts'

const [ROUNDS, TOP_TOKENS] = [Number(process.argv[2] ?? 3), 256]
const ROOT = join(import.meta.dirname, '..')
const TEXT = join(ROOT, 'examples', 'hub', 'texts.txt')

if (['llama-perplexity', 'taskset'].some((program) => spawnSync(program, ['--version']).error)) {
  console.log('This needs llama-perplexity and taskset on the PATH. Run .ci/install, then: source .ci/env')
  process.exit(0)
}
const core = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))![1]!
const [f16, q8] = [await smolLm2Gguf('F16'), await smolLm2Gguf('Q8_0')]
const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
const START = join(folder, 'start.txt')
writeFileSync(START, readFileSync(TEXT, 'utf8').slice(0, 1200))

interface Run {
  seconds: number
  positions: number
  kl: number
}

function timed(...command: string[]): { seconds: number; output: string } {
  const script = 'TIMEFORMAT="CPU %U %S"; time taskset -c "$@"'
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script, 'bash', core, ...command], { encoding: 'utf8' })
  assert.equal(status, 0, stdout + stderr)
  return { seconds: sum(/CPU (\S+) (\S+)\n$/.exec(stderr)!.slice(1).map(Number)), output: stdout + stderr }
}

function ours(text: string, ...flags: string[]): Run {
  const out = join(folder, 'result.json')
  const inputs = ['--reference', f16, '--candidate', q8, '--texts', text, '--preset', '8-bit', '--out', out]
  const { seconds } = timed(process.execPath, join(ROOT, 'dist', 'cli', 'bin.js'), 'agree', ...inputs, ...flags)
  const { checked, mean_kl } = JSON.parse(readFileSync(out, 'utf8'))
  return { seconds, positions: checked, kl: mean_kl }
}

function theirs(): Run {
  const shared = ['llama-perplexity', '-t', '1', '-f', TEXT, '--kl-divergence-base', join(folder, 'logits.bin')]
  const [first, second] = [timed(...shared, '-m', f16), timed(...shared, '-m', q8, '--kl-divergence')]
  // The file's header has the size of a chunk and their number. It scores the second half of each, but for the last token.
  const header = readFileSync(join(folder, 'logits.bin'))
  const positions = header.readInt32LE(16) * (header.readInt32LE(8) / 2 - 1)
  return { seconds: first.seconds + second.seconds, positions, kl: Number(/Mean +KLD: +(\S+)/.exec(second.output)![1]) }
}

async function recordedBytes(): Promise<number> {
  const home = join(folder, 'recording')
  const { checked } = await runBackendAgreement({
    reference: recorded(llamaCpp({ model: f16 }), join(home, 'reference.jsonl'), { mode: 'record' }),
    candidate: llamaCpp({ model: q8 }),
    texts: [readFileSync(START, 'utf8')],
    topTokens: TOP_TOKENS,
    limits: { preset: '8-bit' },
  })
  const files = readdirSync(home, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(home, name)))
  return sum(files.map((file) => (file.isFile() ? file.size : 0))) / checked
}

const each = ({ seconds, positions }: Run): number => (1000 * seconds) / positions

try {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    peer: theirs(),
    top: ours(TEXT, '--top-tokens', String(TOP_TOKENS)),
  }))
  const whole = ours(START)
  const row = (way: string, runs: Run[]) => ({
    way,
    positions: runs[0]!.positions,
    'CPU s': median(runs.map(({ seconds }) => seconds)).toFixed(1),
    'ms a position': median(runs.map(each)).toFixed(1),
    'mean KL': runs[0]!.kl.toPrecision(3),
  })
  console.table([
    row(
      'llama-perplexity',
      rounds.map(({ peer }) => peer),
    ),
    row(
      `--top-tokens ${TOP_TOKENS}`,
      rounds.map(({ top }) => top),
    ),
    row('whole rows, on the start', [whole]),
  ])
  const ratios = rounds.map(({ peer, top }) => each(top) / each(peer))
  const bytes = await recordedBytes()
  console.table([
    {
      target: "within 1.25 times llama-perplexity's time a position",
      measured: `${median(ratios).toFixed(2)}, of ${ratios.map((ratio) => ratio.toFixed(2)).join(', ')}`,
      met: median(ratios) <= 1.25,
    },
    { target: 'a recording of at most 2,500 bytes a position', measured: bytes.toFixed(0), met: bytes <= 2500 },
  ])
} finally {
  rmSync(folder, { recursive: true })
}
