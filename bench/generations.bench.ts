// The time and the peak memory of `model-gates generations` on a million rows.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { table } from '../src/base/text.ts'

const EXAMPLES = 500_000
const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))'

function row(backend: string, example: number): string {
  const ids = Array.from({ length: 24 }, (_, at) => (example * 31 + at * 977) % 50_000)
  const text = `Answer ${example}${backend === 'b' && example % 1000 === 999 ? '!' : '.'} ${'Some more words. '.repeat(12)}`
  const key = { phase: 'timed', run_idx: 0, batch_id: example >> 3, example_index: example }
  const tokens = { generated_token_ids_visible: ids, generated_token_ids_all: [...ids, 2] }
  return `${JSON.stringify({ backend, ...key, generated_text: text, ...tokens, exact_match: true })}\n`
}

try {
  // One backend after the other, so that no row can be paired and dropped early.
  const path = join(folder, 'generations.jsonl')
  for (const backend of ['a', 'b']) {
    for (let start = 0; start < EXAMPLES; start += 1000) {
      appendFileSync(path, Array.from({ length: 1000 }, (_, at) => row(backend, start + at)).join(''))
    }
  }
  const command = [join(import.meta.dirname, '..', 'dist', 'cli', 'bin.js'), 'generations', '--generations', path]
  const flags = ['--backend-a', 'a', '--backend-b', 'b', '--min-match-rate', '0.99']
  const start = performance.now()
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, ...command, ...flags], {
    encoding: 'utf8',
  })
  const seconds = (performance.now() - start) / 1000
  assert.equal(JSON.parse(stdout).text_match_count, EXAMPLES * 0.999)

  const peak = Number(stderr) / 1024
  const figures = [(statSync(path).size / 2 ** 20).toFixed(0), seconds.toFixed(1), peak.toFixed(0)]
  const header = ['rows', 'file MiB', 'seconds', 'peak MiB', '512 MiB']
  console.log(table(header, [['1,000,000', ...figures, peak < 512 ? 'met' : 'MISSED']]).join('\n'))
} finally {
  rmSync(folder, { recursive: true })
}
