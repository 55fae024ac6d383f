import type { Abilities, ClassifyInput } from '../../backends/backend.ts'
import type { WithAbilities } from '../../backends/open.ts'
import { splitState } from '../../backends/state.ts'
import { GateInputError } from '../../base/errors.ts'
import { describeValue, formatCount, printable } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import type { RowReading } from '../../kinds/distribution/check-row.ts'
import { OutputFaults } from '../../kinds/distribution/faults.ts'
import { isMeasured, type Measure, measureCase } from '../../kinds/distribution/measure.ts'
import type { Session } from '../engine/session.ts'
import type { AgreementInputs } from './options.ts'
import { choiceOf, type Output, readOutput } from './output.ts'
import { type AgreementRow, type BySide, callSide, orSkipped, type Side, Skip } from './row.ts'

export type Classifiers = BySide<WithAbilities<'classify'>>

export interface PlacedCase extends Case {
  position: number
}

export interface CaseRun {
  session: Session
  sides: Classifiers
  inputs: AgreementInputs
  reading: RowReading
  batchSize?: number | undefined
  plantFaults: boolean
}

export const WARMUP_CALLS = 1

export function toInput({ state, options }: Case): ClassifyInput {
  return { ...splitState(state), options: options.map((option) => ({ ...option })) }
}

/** Runs both sides on each case in turn. With `batchSize`, each run of that many positions is also sent as one batch. */
export async function measureCases(cases: PlacedCase[], run: CaseRun): Promise<AgreementRow[]> {
  const { session, sides, inputs, reading, batchSize } = run
  const faults = run.plantFaults ? new OutputFaults(reading.independent ? 'independent' : 'probabilities') : undefined
  const rows: AgreementRow[] = []
  let batch: Alone[] = []
  let warm = false

  async function measureOne(one: PlacedCase): Promise<Omit<AgreementRow, 'position' | 'suite' | 'index'>> {
    const { id, options, expected } = one
    const { maxOptions = Infinity } = inputs
    if (options.length > maxOptions) throw new Skip(`it has ${options.length} options, and the most is ${maxOptions}`)
    // Whichever side goes second finds warm caches, so they take turns.
    const order: Side[] = one.position % 2 === 0 ? ['reference', 'candidate'] : ['candidate', 'reference']
    // Each side gets its own input, so that neither can change what the other sees.
    const input = { reference: toInput(one), candidate: toInput(one) }
    const prepareMs = {} as BySide<number>
    const times: AgreementRow['times'] = {}
    const outputs = {} as BySide<Output>

    for (const side of order) {
      refuseUnseenImages(side, sides[side], input[side], id)
      prepareMs[side] = (await callSide(side, id, () => timed(() => sides[side].prepare?.(input[side])))).ms
    }
    for (const side of warm ? [] : order) await callSide(side, id, () => sides[side].classify(input[side]))
    warm = true
    for (const side of order) {
      const { value, ms } = await callSide(side, id, () => timed(() => sides[side].classify(input[side])))
      if (!sides[side].replayed) times[side] = { prepare: prepareMs[side], call: ms }
      outputs[side] = readOutput(value, options, inputs.activation)
    }

    const { reference, candidate } = outputs
    const measure = measureCase(id, candidate, reference, reading)
    if (!isMeasured(measure) || typeof candidate === 'string' || typeof reference === 'string')
      return { measures: [measure], times }
    batch.push({ case: one, output: candidate })
    const planted = faults?.plant(candidate.values, (values) =>
      measureCase(id, { ...candidate, values }, reference, reading),
    )
    return {
      measures: [measure],
      times,
      ...(expected !== undefined && {
        answers: { expected, reference: choiceOf(reference), candidate: choiceOf(candidate) },
      }),
      ...(planted && { planted: Object.fromEntries(planted.map(([name, faulty]) => [name, [faulty]])) }),
    }
  }

  for (const [at, one] of cases.entries()) {
    session.signal.throwIfAborted()
    session.progress(`case ${formatCount(at + 1)} of ${formatCount(cases.length)}`)
    rows.push(await orSkipped({ position: one.position, suite: one.suite, index: one.index }, () => measureOne(one)))
    if (batchSize && (one.position + 1) % batchSize !== 0 && at < cases.length - 1) continue
    // A batch of one would be the same call again.
    if (batchSize && batch.length > 1) {
      for (const [member, measure] of (await measureBatch(batch, run)).entries()) {
        rows.findLast(({ position }) => position === batch[member]!.case.position)!.inBatch = measure
      }
    }
    batch = []
  }
  return rows
}

interface Alone {
  case: PlacedCase
  output: Output
}

async function measureBatch(batch: Alone[], { sides, inputs, reading }: CaseRun): Promise<Measure[]> {
  const everyCase = (fault: string): Measure[] => batch.map((alone) => ({ id: alone.case.id, fault }))
  let outputs: unknown
  try {
    const call = (): unknown => sides.candidate.classifyBatch!(batch.map((alone) => toInput(alone.case)))
    outputs = await callSide('candidate', `the batch from ${batch[0]!.case.id}`, call)
  } catch (error) {
    if (error instanceof Skip) return everyCase(`runs alone, but in a batch ${error.message}`)
    throw error
  }
  if (!Array.isArray(outputs) || outputs.length !== batch.length) {
    return everyCase(`is in a batch of ${batch.length}, which gave ${describeValue(outputs)}`)
  }
  return batch.map((alone, at) =>
    measureCase(alone.case.id, readOutput(outputs[at], alone.case.options, inputs.activation), alone.output, reading),
  )
}

function refuseUnseenImages(side: Side, { vision }: Abilities, { images = [] }: ClassifyInput, id: string): void {
  if (images.length > 0 && !vision) {
    throw new GateInputError(`case ${printable(id)} has an image, and the ${side} lacks what this needs: vision`)
  }
}

async function timed<T>(call: () => T): Promise<{ value: Awaited<T>; ms: number }> {
  const start = performance.now()
  const value = await call()
  return { value, ms: performance.now() - start }
}
