import { stat } from 'node:fs/promises'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is, type Rules } from '../../base/options.ts'
import { countOf, listNames, printable } from '../../base/text.ts'
import { atLeast } from '../../base/verdict.ts'
import { showPath } from '../../formats/files.ts'
import { GenerationRow } from '../../formats/generations/rows.ts'
import { readLines } from '../../formats/text-file.ts'
import { GATE_RULES } from '../engine/options.ts'
import { BackendRows, EMPTY_TEXT, FirstKeys } from './backend-rows.ts'
import { describeGenerations } from './message.ts'
import type { GenerationsOptions, GenerationsResult, MatchName } from './result.ts'

export const GENERATIONS_RULES: Rules<GenerationsOptions> = {
  generations: is.text,
  backendA: is.text,
  backendB: is.text,
  phase: is.oneOf('warmup', 'timed'),
  runIdx: is.count,
  minMatchRate: is.fraction,
  signal: GATE_RULES.signal,
}

/** Pairs two backends' rows in a file of recorded generations. This is `model-gates generations` as a function. */
export async function compareGenerations(options: GenerationsOptions): Promise<GenerationsResult> {
  checkOptions('compareGenerations', options, GENERATIONS_RULES, ['generations', 'backendA', 'backendB'])
  const { backendA, backendB, phase = null, runIdx = null, minMatchRate = 1 } = options
  if (backendA.normalize() === backendB.normalize())
    throw new GateInputError(`both backends are "${printable(backendA)}": name two of them`)

  const { a, b, texts } = await readSides(options)
  const { pairs, empty, emptyMatches, tallies, differing, onlyInA, onlyInB } = pairRows(a, b)
  const samples = differing.first.map(({ id, key }) => ({ key, rowA: a.get(id)!, rowB: b.get(id)! }))
  const textAt =
    texts ??
    (await rereadTexts(
      options,
      samples.flatMap(({ rowA, rowB }) => [rowA.line, rowB.line]),
    ))
  const countsAndRates = Object.entries(tallies).flatMap(([name, count]) => [
    [`${name}_match_count`, count],
    [`${name}_match_rate`, pairs === 0 ? 0 : count / pairs],
  ])

  const figures = {
    format_version: 1 as const,
    backend_a: backendA,
    backend_b: backendB,
    phase,
    run_idx: runIdx,
    min_match_rate: minMatchRate,
    overlapping_examples: pairs,
    ...(Object.fromEntries(countsAndRates) as Record<`${MatchName}_match_${'count' | 'rate'}`, number>),
    num_differing_text_examples: differing.count,
    num_empty_text_examples: empty,
    num_only_in_a: onlyInA.count,
    num_only_in_b: onlyInB.count,
    sample_differences: samples.map(({ key, rowA, rowB }) => ({
      key,
      example_index: key[3],
      batch_id: key[2],
      text_a: textAt.get(rowA.line) ?? null,
      text_b: textAt.get(rowB.line) ?? null,
      exact_match_a: rowA.exactMatch,
      exact_match_b: rowB.exactMatch,
    })),
    only_in_a: onlyInA.first.map(({ key }) => key),
    only_in_b: onlyInB.first.map(({ key }) => key),
  }
  // Two empty texts are equal, and show nothing. Any number of them must not outweigh a difference.
  const rate = pairs > emptyMatches ? (tallies.text - emptyMatches) / (pairs - emptyMatches) : 0
  const ratePass = rate > 0 && atLeast(rate, minMatchRate)
  const pass = ratePass && empty < pairs && onlyInA.count + onlyInB.count === 0
  const measured = empty < pairs ? { minMatchRate: rate } : {}
  const notes = empty > 0 ? [`${countOf(empty, pairs, 'pair')} without text on either side`] : []
  if (minMatchRate === 0 && rate < 1) notes.push('a minMatchRate of 0 passes any texts, so long as one pair matches')
  return { pass, message: describeGenerations(figures, rate, ratePass), measured, notes, ...figures }
}

type TextsByLine = Map<number, string | null>

async function readSides(
  options: GenerationsOptions,
): Promise<{ a: BackendRows; b: BackendRows; texts: TextsByLine | undefined }> {
  const { generations: path, phase, runIdx, signal } = options
  const sides = [new BackendRows(options.backendA.normalize()), new BackendRows(options.backendB.normalize())] as const
  const backends = new Set<string>()
  // A pipe cannot be read again for the samples, so its texts are kept.
  const isFile = await stat(path).then(
    (found) => found.isFile(),
    () => true,
  )
  const texts: TextsByLine | undefined = isFile ? undefined : new Map()

  for await (const line of readLines(path)) {
    signal?.throwIfAborted()
    const row = new GenerationRow(path, line)
    const { backend } = row
    backends.add(backend)
    const side = sides.find(({ name }) => name === backend)
    if (!side) continue
    const { key } = row
    if (phase !== undefined && key[0] === null) throw new GateInputError(`${row.place} has no phase to select it by`)
    if (runIdx !== undefined && typeof key[1] !== 'number') {
      throw new GateInputError(`${row.place} has no run_idx number to select it by`)
    }
    if ((phase ?? key[0]) !== key[0] || (runIdx ?? key[1]) !== key[1]) continue
    side.add(key, line.number, row)
    texts?.set(line.number, row.text)
  }

  const file = showPath(path)
  if (backends.size === 0) throw new GateInputError(`${file} has no rows`)
  for (const { name } of sides.filter(({ name }) => !backends.has(name))) {
    throw new GateInputError(`${file} has no backend "${printable(name)}". It has: ${listNames([...backends], 30)}`)
  }
  if (sides.every(({ size }) => size === 0)) {
    const wanted = [phase && `phase ${phase}`, runIdx !== undefined && `run ${runIdx}`].filter(Boolean).join(' and ')
    throw new GateInputError(`${file} has no row of these backends with ${wanted}`)
  }
  return { a: sides[0], b: sides[1], texts }
}

function pairRows(a: BackendRows, b: BackendRows) {
  const tallies: Record<MatchName, number> = {
    text: 0,
    visible_token_id: 0,
    all_token_id: 0,
    backend_a_exact: 0,
    backend_b_exact: 0,
  }
  const found = {
    pairs: 0,
    empty: 0,
    emptyMatches: 0,
    tallies,
    differing: new FirstKeys(),
    onlyInA: new FirstKeys(),
    onlyInB: new FirstKeys(),
  }
  for (const id of a.ids()) {
    const [rowA, rowB] = [a.get(id)!, b.get(id)]
    if (!rowB) {
      found.onlyInA.add(id)
      continue
    }
    found.pairs++
    if (rowA.text === rowB.text) tallies.text++
    else found.differing.add(id)
    if ([rowA, rowB].every(({ text }) => text === EMPTY_TEXT || Number.isNaN(text))) found.empty++
    if (rowA.text === EMPTY_TEXT && rowB.text === EMPTY_TEXT) found.emptyMatches++
    tallies.visible_token_id += Number(rowA.visibleIds === rowB.visibleIds)
    tallies.all_token_id += Number(rowA.allIds === rowB.allIds)
    tallies.backend_a_exact += Number(rowA.exactMatch)
    tallies.backend_b_exact += Number(rowB.exactMatch)
  }
  for (const id of b.ids()) if (!a.get(id)) found.onlyInB.add(id)
  return found
}

async function rereadTexts({ generations: path, signal }: GenerationsOptions, lines: number[]): Promise<TextsByLine> {
  const wanted = new Set(lines)
  const texts: TextsByLine = new Map()
  if (wanted.size === 0) return texts
  for await (const line of readLines(path)) {
    signal?.throwIfAborted()
    if (wanted.has(line.number)) texts.set(line.number, new GenerationRow(path, line).text)
    if (texts.size === wanted.size) return texts
  }
  throw new GateInputError(`${showPath(path)} changed while it was being read`)
}
