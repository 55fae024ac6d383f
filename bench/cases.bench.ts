// The time to read cases as their number grows, and to compare probabilities that are given by key.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatCount, table } from '../src/base/text.ts'
import { defineBackend, runBackendAgreement } from '../src/core.ts'
import { readCases, readChoices } from '../src/formats/manifest.ts'

const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
const OPTIONS = ['negative', 'neutral', 'positive']

type Row = { text: string; label: string }

const WRITERS: Record<string, (rows: Row[]) => string> = {
  csv: (rows) => `text,label\n${rows.map(({ text, label }) => `"${text}",${label}\n`).join('')}`,
  tsv: (rows) => `text\tlabel\n${rows.map(({ text, label }) => `${text}\t${label}\n`).join('')}`,
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  json: (rows) => JSON.stringify(rows),
}

async function bestSeconds(run: () => Promise<void>): Promise<number> {
  let best = Infinity
  for (let round = 0; round < 3; round++) {
    gc!()
    const start = performance.now()
    await run()
    best = Math.min(best, (performance.now() - start) / 1000)
  }
  return best
}

async function read(format: string, count: number, sentences: number): Promise<{ seconds: number; mb: string }> {
  const path = join(folder, `cases.${format}`)
  const text = (at: number): string => `Review ${at}:${' it came on time, and it works.'.repeat(sentences)}`
  writeFileSync(
    path,
    WRITERS[format]!(Array.from({ length: count }, (_, at) => ({ text: text(at), label: OPTIONS[at % 3]! }))),
  )
  const seconds = await bestSeconds(async () => {
    const { cases } = await readCases(path, { options: OPTIONS, readCase: readChoices })
    const last = cases.at(-1)!
    assert.deepEqual([cases.length, last.state, last.expected], [count, text(count - 1), OPTIONS[(count - 1) % 3]])
  })
  return { seconds, mb: (statSync(path).size / 1e6).toFixed(0) }
}

function compare(count: number, byKey: boolean): Promise<number> {
  const options = Array.from({ length: count }, (_, at) => `class ${at}`)
  const values = options.map((_, at) => (2 * (at + 1)) / (count * (count + 1)))
  const answer = byKey ? Object.fromEntries(options.map((key, at) => [key, values[at]!])) : values
  const [reference, candidate] = ['reference', 'candidate'].map((name) =>
    defineBackend({ name, open: () => ({ classify: () => answer }) }),
  )
  const cases = Array.from({ length: 200 }, (_, at) => `case ${at}`)
  return bestSeconds(async () => {
    const { pass, checked } = await runBackendAgreement({
      reference: reference!,
      candidate: candidate!,
      cases,
      options,
    })
    assert.deepEqual([pass, checked], [true, 200])
  })
}

const print = (header: string[], rows: string[][]): void => console.log(`${table(header, rows).join('\n')}\n`)
const held = (ratio: number, most: number): string[] => [ratio.toFixed(2), ratio <= most ? 'met' : 'MISSED']

try {
  const growth: string[][] = []
  for (const format of Object.keys(WRITERS)) {
    const sizes = [await read(format, 1e4, 2), await read(format, 1e5, 2), await read(format, 1e6, 2)]
    const times = sizes.map(({ seconds }) => seconds.toFixed(2))
    growth.push([format, sizes[2]!.mb, ...times, ...held(sizes[2]!.seconds / sizes[1]!.seconds, 15)])
  }
  print(['format', 'MB', '10,000 rows, s', '100,000', '1,000,000', 'last step', 'at most 15'], growth)

  const [lines, array] = [await read('jsonl', 20_000, 65), await read('json', 20_000, 65)]
  print(
    ['MB', 'JSON Lines, s', 'an array on one line', 'ratio', 'at most 2'],
    [[array.mb, lines.seconds.toFixed(2), array.seconds.toFixed(2), ...held(array.seconds / lines.seconds, 2)]],
  )

  const keyed: string[][] = []
  for (const count of [1000, 10_000]) {
    const [inOrder, byKey] = [await compare(count, false), await compare(count, true)]
    keyed.push([formatCount(count), inOrder.toFixed(2), byKey.toFixed(2), ...held(byKey / inOrder, 2)])
  }
  print(['options, in 200 cases', 'an array, s', 'by key', 'ratio', 'at most 2'], keyed)
} finally {
  rmSync(folder, { recursive: true })
}
