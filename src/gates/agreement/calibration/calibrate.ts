import { type Backend, isBackend } from '../../../backends/backend.ts'
import { storedIn } from '../../../backends/stored.ts'
import { GateInputError } from '../../../base/errors.ts'
import { checkOptions, is } from '../../../base/options.ts'
import { printable } from '../../../base/text.ts'
import type { Calibration } from '../../../formats/calibration.ts'
import { toPlainJson } from '../../../formats/plain-json.ts'
import { judgeEach } from '../../../kinds/judge.ts'
import { withDefaults } from '../../../kinds/limits.ts'
import { nounOf } from '../../../tasks/task.ts'
import { GATE_RULES } from '../../engine/options.ts'
import { asReference, Session, underTest } from '../../engine/session.ts'
import { loadCases } from '../cases.ts'
import { plantedRuns } from '../faults.ts'
import { taskNotes } from '../figures.ts'
import { type AgreementInputs, chooseTask, DEFAULT_MAX_SKIP_RATE, INPUT_RULES } from '../options.ts'
import { type CaseRow, measurePairs, type Work } from '../pairs.ts'
import { judgeSkips, skipNote } from '../skips.ts'
import { proposeLimits } from './propose.ts'

export interface CalibrateOptions extends AgreementInputs {
  reference: Backend
  /** Backends that you declare good. Their distance from the reference counts as noise. */
  candidates?: readonly Backend[]
  signal?: AbortSignal
}

const BATCH_SIZE = 8

/** Proposes limits for an agreement gate, between what harmless changes do to the outputs and what known faults do. */
export async function calibrate(options: CalibrateOptions): Promise<Calibration & { notes: string[] }> {
  const rules = { ...INPUT_RULES, reference: isBackend, candidates: is.listOf(isBackend), signal: GATE_RULES.signal }
  checkOptions('calibrate', options, rules, ['reference'])
  if (storedIn(options.reference)?.kind === 'approved')
    throw new GateInputError(
      'calibrate: the reference must be a model, since approved answers have no noise to measure',
    )
  const task = chooseTask('calibrate', options)
  const session = new Session('calibrate', { signal: options.signal, truncate: options.truncate })
  const measure = async (): Promise<{ runs: { name: string; rows: CaseRow[] }[]; caseNotes: string[] }> => {
    const { cases, notes } = await loadCases(task, options, () =>
      session.open(asReference(options.reference), ...task.needs),
    )
    const work = { task, cases, options, measuring: task.reading?.(options) ?? {} }
    return { runs: await measureHarmless(session, work, options), caseNotes: notes }
  }
  const { runs, caseNotes } = await measure().finally(() => session.close())

  const harmless = runs.flatMap(({ name, rows }) => {
    const inBatch = rows.flatMap((row) => row.inBatch ?? [])
    const batched = inBatch.length > 0 ? [{ name: `a batch of ${BATCH_SIZE}`, cases: inBatch }] : []
    return [{ name, cases: rows.flatMap((row) => row.measures) }, ...batched]
  })
  for (const { name, cases } of harmless) {
    const verdict = judgeEach(task.kind, cases, withDefaults(task.kind.criteria, {})).find(({ compared }) => !compared)
    if (verdict) throw new GateInputError(`calibrate: ${printable(name)} cannot count as harmless: ${verdict.message}`)
  }
  const { notes, ...proposal } = proposeLimits(task.kind, harmless, plantedRuns(runs[0]!.rows))
  const skips = runs.flatMap(({ name, rows }) => skipNote(rows, nounOf(task)).map((note) => `with ${name}, ${note}`))
  return toPlainJson({
    format_version: 1,
    kind: 'calibration',
    reference: options.reference.name,
    checked: harmless[0]!.cases.length,
    notes: [...skips, ...caseNotes, ...taskNotes(runs.flatMap(({ rows }) => rows)), ...notes],
    ...proposal,
  })
}

/** A repeat in a fresh instance, with faults and in batches too; then the variations, and the candidates declared good. */
async function measureHarmless(
  session: Session,
  work: Work,
  options: CalibrateOptions,
): Promise<{ name: string; rows: CaseRow[] }[]> {
  const { reference, candidates = [], maxSkipRate = DEFAULT_MAX_SKIP_RATE } = options
  const { task } = work
  const batches = 'batch' in task && (await session.open(underTest('candidate', reference)))[task.batch!.needs]
  const named = [
    { name: 'a repeat', backend: reference, batchSize: batches ? BATCH_SIZE : undefined, plantFaults: true },
    ...Object.entries(reference.variations?.() ?? {}).map(([name, backend]) => ({ name, backend })),
    ...candidates.map((backend) => ({ name: backend.name, backend })),
  ]
  const runs: { name: string; rows: CaseRow[] }[] = []
  for await (const rows of measurePairs(session, work, reference, named)) {
    const { name } = named[runs.length]!
    const skips = judgeSkips(rows, nounOf(task), maxSkipRate)
    if (skips.status === 'failed') throw new GateInputError(`calibrate: with ${printable(name)}, ${skips.message}`)
    runs.push({ name, rows })
  }
  return runs
}
