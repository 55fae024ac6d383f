import { type Backend, isBackend } from '../../../backends/backend.ts'
import { GateInputError } from '../../../base/errors.ts'
import { checkOptions, is } from '../../../base/options.ts'
import { printable } from '../../../base/text.ts'
import type { Calibration } from '../../../formats/calibration.ts'
import { toPlainJson } from '../../../formats/plain-json.ts'
import { judgeBroken } from '../../../kinds/distribution/broken-cases.ts'
import { OUTPUT_FAULTS } from '../../../kinds/distribution/faults.ts'
import { GATE_RULES } from '../../engine/gate.ts'
import { Session } from '../../engine/session.ts'
import { judgeSkips } from '../checks.ts'
import { type Items, loadItems, measureAgreement } from '../measure.ts'
import { type AgreementInputs, checkInputs, DEFAULT_MAX_SKIP_RATE, INPUT_RULES } from '../options.ts'
import type { AgreementRow } from '../row.ts'
import { type NamedRun, proposeLimits } from './propose.ts'

export interface CalibrateOptions extends AgreementInputs {
  reference: Backend
  /** Backends that you declare good. Their distance from the reference counts as noise. */
  candidates?: readonly Backend[]
  signal?: AbortSignal
}

const BATCH_SIZE = 8

/** Proposes limits for an agreement gate, between what harmless changes do to the outputs and what known faults do. */
export async function calibrate(options: CalibrateOptions): Promise<Calibration> {
  const rules = { ...INPUT_RULES, reference: isBackend, candidates: is.listOf(isBackend), signal: GATE_RULES.signal }
  checkOptions('calibrate', options, rules, ['reference'])
  checkInputs('calibrate', options)
  const { reference, candidates = [] } = options
  const items = await loadItems(options)

  const repeat = await measureAgainst('a repeat', reference, items, options, true)
  const harmless: NamedRun[] = [{ name: 'a repeat', measures: repeat.flatMap((row) => row.measures) }]
  const inBatch = repeat.flatMap((row) => row.inBatch ?? [])
  if (inBatch.length > 0) harmless.push({ name: `a batch of ${BATCH_SIZE}`, measures: inBatch })

  const others = [
    ...Object.entries(reference.variations?.() ?? {}),
    ...candidates.map((one) => [one.name, one] as const),
  ]
  for (const [name, backend] of others) {
    const rows = await measureAgainst(name, backend, items, options, false)
    harmless.push({ name, measures: rows.flatMap((row) => row.measures) })
  }
  for (const { name, measures } of harmless) {
    const broken = judgeBroken(measures)
    if (broken) throw new GateInputError(`calibrate: ${printable(name)} cannot count as harmless: ${broken.message}`)
  }

  const faults = OUTPUT_FAULTS.map((name) => ({ name, measures: repeat.flatMap((row) => row.planted?.[name] ?? []) }))
  return toPlainJson({
    format_version: 1,
    kind: 'calibration',
    reference: reference.name,
    checked: harmless[0]!.measures.length,
    ...proposeLimits(harmless, faults),
  })
}

async function measureAgainst(
  name: string,
  candidate: Backend,
  items: Items,
  options: CalibrateOptions,
  isRepeat: boolean,
): Promise<AgreementRow[]> {
  const session = new Session(`calibrate, ${name}`, { signal: options.signal })
  try {
    const batches =
      isRepeat && 'cases' in items && (await session.open('candidate', candidate)).classifyBatch !== undefined
    const batchSize = batches ? BATCH_SIZE : undefined
    const rows = await measureAgreement(items, { ...options, candidate, batchSize, plantFaults: isRepeat }, session)
    const skips = judgeSkips(rows, 'cases' in items ? 'case' : 'text', options.maxSkipRate ?? DEFAULT_MAX_SKIP_RATE)
    if (skips.status === 'failed') throw new GateInputError(`calibrate: with ${printable(name)}, ${skips.message}`)
    return rows
  } finally {
    await session.close()
  }
}
