import { countOf, plural, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import type { Blocker } from '../engine/blockers.ts'
import { type Gate, once, type Plan } from '../engine/gate.ts'
import { type PartIdentity, partIdentity } from '../engine/part-identity.ts'
import type { Findings } from '../engine/result.ts'
import { runGate } from '../engine/run.ts'
import { sameModel } from '../engine/same-model.ts'
import type { Session } from '../engine/session.ts'
import { inShard, isPartial, measuredPart, partKey, readShard } from '../engine/shard.ts'
import { type Cell, cellsOf } from './cells.ts'
import { plantInRecall } from './faults.ts'
import { figuresOf, inOrder, type ModelFacts } from './figures.ts'
import { judgementsOf } from './judge.ts'
import { Experiment, type Models, openModels } from './measure.ts'
import type { LongContextRecallOptions } from './options.ts'
import type { RecallFigures, RecallResult, RecallRow } from './result.ts'
import { fingerprint, Journal } from './resume.ts'
import { readSettings, type RecallSettings } from './settings.ts'
import { recallHeldTo, recallTerms } from './terms.ts'
import { recallView } from './view.ts'

/** What a shard leaves for `join`. */
interface PartData {
  settings: RecallSettings
  facts: ModelFacts
  rows: RecallRow[]
  blocker?: Blocker | undefined
  /** What the models say of their own `generate`. */
  said?: string[]
}

export const recallGate: Gate<LongContextRecallOptions, RecallFigures> = {
  kind: 'recall',
  plan,
  join(data) {
    const parts = data as PartData[]
    const { settings, facts, said = [] } = parts[0]!
    const rows = inOrder(parts.flatMap((part) => part.rows))
    const checks = judgementsOf(settings).map((one) => ({
      name: one.name,
      preparatory: one.preparatory,
      ...one.judge(rows),
    }))
    return { checks, ...findingsOf(settings, facts, rows, said, parts.find(({ blocker }) => blocker)?.blocker) }
  },
  plant: plantInRecall,
  view: recallView,
  heldTo: recallHeldTo,
}

/** Measures up to what length a model recalls a fact, and what each way of serving that length costs. */
export async function runLongContextRecall(options: LongContextRecallOptions): Promise<RecallResult> {
  return runGate(recallGate, options)
}

function plan(options: LongContextRecallOptions, session: Session): Plan<RecallFigures> {
  const settings = readSettings(options)
  const shard = readShard()
  const key = partKey(settings, options.filler)
  const cells = cellsOf(settings).filter((_, position) => inShard(shard, position))
  const measured = new Map<Cell, RecallRow[]>()
  const rows = (): RecallRow[] => inOrder([...measured.values()].flat())
  let facts: ModelFacts = { quantization: null, gpu_memory_cap_gb: null }
  let unfinished = 0
  let identity: PartIdentity | undefined
  let blocker: Blocker | undefined
  let said: string[] = []

  const start = once(async () => {
    const models = await openModels(options, session)
    facts = await factsOf(options, models)
    said = generateNotes(models)
    const { backend, memoryBackend, reference, encoder } = options
    if (shard) identity = await partIdentity({ backend, 'memory model': memoryBackend, reference, encoder })
    blocker = await heldToItself(options, settings, models)
    const journal = await openJournal(options, models, [key, shard])
    // Rows outlive only a run that was cut short. Kept any longer, they would pass a later run that checked nothing.
    session.onClose(async () => {
      if (unfinished === 0 && !session.signal.aborted) await journal?.remove()
    })
    return new Experiment(options, settings, session, models, journal)
  })

  const measurements = cells.map((cell) =>
    once(async () => {
      const experiment = await start()
      unfinished++
      measured.set(cell, await experiment.measure(cell, `document ${measured.size + 1} of ${cells.length}`))
      unfinished--
    }),
  )

  return {
    checks: judgementsOf(settings).map((one) => ({
      name: one.name,
      preparatory: one.preparatory ?? false,
      async run() {
        await start()
        for (const [index, cell] of cells.entries()) if (one.needs(cell)) await measurements[index]!()
        return isPartial(shard) && !one.lost?.(rows()) ? measuredPart(shard!) : one.judge(rows())
      },
    })),
    terms: () => recallTerms(options, settings),
    findings() {
      const data: PartData | null =
        measured.size === cells.length ? { settings, facts, rows: rows(), blocker, said } : null
      const part = shard && { ...shard, key, identity, data }
      return { ...findingsOf(settings, facts, rows(), said, blocker), shard: part }
    },
  }
}

function findingsOf(
  settings: RecallSettings,
  facts: ModelFacts,
  rows: RecallRow[],
  said: string[],
  blocker: Blocker | undefined,
): Findings<RecallFigures> {
  const { length } = rows.filter(({ status }) => status !== 'ok')
  const notes =
    length > 0 ? [`${countOf(length, rows.length, 'row')} not scored, for an error or for lack of room`] : []
  return {
    figures: figuresOf(settings, facts, rows),
    notes: [...notes, ...said],
    ...(blocker && { blockers: [blocker] }),
  }
}

function generateNotes({ backend, memory }: Models): string[] {
  return Object.entries({ backend, 'memory model': memory }).flatMap(([role, model]) => {
    const note: unknown = model?.abilityNotes?.generate
    return typeof note === 'string' ? `the ${role}: ${printable(note, 500)}` : []
  })
}

/** The reference gets the prompts that the backend got, so the backend cannot lose against itself. */
async function heldToItself(
  { backend, reference }: LongContextRecallOptions,
  { compared, controlOf }: RecallSettings,
  models: Models,
): Promise<Blocker | undefined> {
  if (!reference || compared.some((system) => controlOf[system] !== 'dense_full_kv')) return undefined
  // Answers in free text cannot show that a wrapper changes nothing.
  return sameModel({ backend: reference, abilities: models.reference! }, { backend, abilities: models.backend }, true)
}

async function factsOf({ backend }: LongContextRecallOptions, models: Models): Promise<ModelFacts> {
  const { quantization, gpuMemoryGb } = (await backend.identity?.())?.settings ?? {}
  const onGpu = models.backend.device !== undefined && models.backend.device.kind !== 'cpu'
  return {
    quantization: typeof quantization === 'string' ? quantization : null,
    gpu_memory_cap_gb: onGpu && typeof gpuMemoryGb === 'number' && gpuMemoryGb > 0 ? gpuMemoryGb : null,
  }
}

async function openJournal(
  options: LongContextRecallOptions,
  models: Models,
  settings: unknown,
): Promise<Journal | undefined> {
  if (options.resume === undefined) return undefined
  const digest = partKey(
    settings,
    options.systems?.map((system) => (typeof system === 'string' ? system : String(Reflect.get(system, 'ingest')))),
    await fingerprint(options.backend, models.backend),
    await fingerprint(options.memoryBackend, models.memory),
    await fingerprint(options.reference, models.reference),
    await fingerprint(options.encoder, models.encoder),
  )
  const journal = await Journal.open(options.resume, digest)
  if (journal.size > 0) {
    process.stderr.write(`recall: going on from ${plural(journal.size, 'row')} in ${showPath(journal.path)}\n`)
  }
  return journal
}
