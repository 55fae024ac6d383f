// Two forms of one input, side by side: cases as an array on one line, and probabilities by key.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatCount } from '../dist/base/text.js'
import { defineBackend, runBackendAgreement } from '../dist/core.js'
import { readCases, readChoices } from '../dist/formats/manifest.js'
import { held, print, timed } from './measure.ts'

const folder = mkdtempSync(join(tmpdir(), 'model-gates-bench-'))
const OPTIONS = ['negative', 'neutral', 'positive']

type Row = { text: string; label: string }

const WRITERS: Record<string, (rows: Row[]) => string> = {
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  json: (rows) => JSON.stringify(rows),
}

type Run = () => Promise<void>

/** The two take turns. */
async function bestSeconds(...runs: [Run, Run]): Promise<[number, number]> {
  const best: [number, number] = [Infinity, Infinity]
  for (let round = 0; round < 7; round++)
    for (const [at, run] of runs.entries()) best[at] = Math.min(best[at]!, (await timed(run)).ms / 1000)
  return best
}

function reading(format: string, count: number, sentences: number): { run: Run; mb: string } {
  const path = join(folder, `cases.${format}`)
  const text = (at: number): string => `Review ${at}:${' it came on time, and it works.'.repeat(sentences)}`
  writeFileSync(
    path,
    WRITERS[format]!(Array.from({ length: count }, (_, at) => ({ text: text(at), label: OPTIONS[at % 3]! }))),
  )
  const run: Run = async () => {
    const { cases } = await readCases(path, { options: OPTIONS, readCase: readChoices })
    const last = cases.at(-1)!
    assert.deepEqual([cases.length, last.state, last.expected], [count, text(count - 1), OPTIONS[(count - 1) % 3]])
  }
  return { run, mb: (statSync(path).size / 1e6).toFixed(0) }
}

function comparing(count: number, byKey: boolean): Run {
  const options = Array.from({ length: count }, (_, at) => `class ${at}`)
  const values = options.map((_, at) => (2 * (at + 1)) / (count * (count + 1)))
  const answer = byKey ? Object.fromEntries(options.map((key, at) => [key, values[at]!])) : values
  const [reference, candidate] = ['reference', 'candidate'].map((name) =>
    defineBackend({ name, open: () => ({ classify: () => answer }) }),
  )
  const cases = Array.from({ length: 200 }, (_, at) => `case ${at}`)
  return async () => {
    const { pass, checked } = await runBackendAgreement({
      reference: reference!,
      candidate: candidate!,
      cases,
      options,
    })
    assert.deepEqual([pass, checked], [true, 200])
  }
}

try {
  const [lines, array] = [reading('jsonl', 20_000, 65), reading('json', 20_000, 65)]
  const [ofLines, ofArray] = await bestSeconds(lines.run, array.run)
  print(
    ['MB', 'JSON Lines, s', 'an array on one line', 'ratio', 'at most 2'],
    [[array.mb, ofLines.toFixed(2), ofArray.toFixed(2), ...held(ofArray / ofLines, 2)]],
  )

  const keyed: string[][] = []
  for (const count of [100, 1000]) {
    const [inOrder, byKey] = await bestSeconds(comparing(count, false), comparing(count, true))
    keyed.push([formatCount(count), inOrder.toFixed(2), byKey.toFixed(2), ...held(byKey / inOrder, 2)])
  }
  print(['options, in 200 cases', 'an array, s', 'by key', 'ratio', 'at most 2'], keyed)
} finally {
  rmSync(folder, { recursive: true })
}
