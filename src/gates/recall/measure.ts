import type { WithAbilities } from '../../backends/open.ts'
import { seededRandom } from '../../base/random.ts'
import { formatCount, printable } from '../../base/text.ts'
import { asReference, type Session, underTest } from '../engine/session.ts'
import { type RecallModel, NEEDS } from './ask.ts'
import type { Cell } from './cells.ts'
import type { LongContextRecallOptions } from './options.ts'
import type { RecallRow } from './result.ts'
import type { Journal } from './resume.ts'
import { measureRow, type Place } from './row.ts'
import type { RecallSettings } from './settings.ts'
import { chunkRag } from './systems/chunk-rag.ts'
import { backendEncoder, lexicalEncoder } from './systems/encoder.ts'
import { naturalMemory } from './systems/natural-memory.ts'
import type { RecallSystem } from './systems/system.ts'
import { denseFullKv, lastTokens } from './systems/windows.ts'
import { tokenizeLong } from './tasks/counted-text.ts'
import { buildDocument } from './tasks/document.ts'
import { builtInFiller, ownFiller, splitSentences } from './tasks/filler.ts'
import { createTask, type NeedleTask } from './tasks/task.ts'

export interface Models {
  backend: RecallModel
  memory: RecallModel | undefined
  reference: WithAbilities<'generate'> | undefined
  encoder: WithAbilities<'embed'> | undefined
}

export async function openModels(options: LongContextRecallOptions, session: Session): Promise<Models> {
  const { backend, memoryBackend, reference, encoder } = options
  return {
    backend: await session.open(underTest('backend', backend), ...NEEDS),
    memory: memoryBackend && (await session.open(underTest('memory model', memoryBackend), ...NEEDS)),
    reference: reference && (await session.open(asReference(reference), 'generate')),
    encoder: encoder && (await session.open({ role: 'encoder', backend: encoder, underTest: false }, 'embed')),
  }
}

const SHORT_LENGTH = 512
const ROOM_FOR_TEMPLATE = 64

/** Turns cells into rows. */
export class Experiment {
  readonly #settings: RecallSettings
  readonly #session: Session
  readonly #models: Models
  readonly #journal: Journal | undefined
  readonly #systems: Map<string, RecallSystem>
  readonly #sentences: string[] | undefined
  #doing = ''

  constructor(
    options: LongContextRecallOptions,
    settings: RecallSettings,
    session: Session,
    models: Models,
    journal: Journal | undefined,
  ) {
    this.#settings = settings
    this.#session = session
    this.#models = models
    this.#journal = journal
    this.#sentences = options.filler === undefined ? undefined : splitSentences(options.filler)

    const { hotWindow, chunkTokens, topK, memoryTopKRecords } = settings
    const encode = models.encoder ? backendEncoder(models.encoder) : lexicalEncoder
    const systems = [
      denseFullKv,
      lastTokens('sliding_window', hotWindow),
      lastTokens('matched_hot_window', chunkTokens * topK, { matched_hot_window_tokens: chunkTokens * topK }),
      chunkRag(chunkTokens, topK, this.#pause),
      naturalMemory(chunkTokens, memoryTopKRecords, encode, this.#pause),
      ...(options.systems ?? []).filter((system) => typeof system !== 'string'),
    ]
    this.#systems = new Map(systems.map((system) => [system.name, system]))
  }

  /** `label` says how far the run is, for the progress line. */
  async measure(cell: Cell, label: string): Promise<RecallRow[]> {
    const { seed, depths, systems, controlOf } = this.#settings
    const task = createTask(this.#settings, cell.depth, seededRandom(seed, 'task', cell.length, cell.depth, cell.trial))
    if (cell.length !== 'short') return this.#rows(cell, cell.length, task, systems, label)

    const controls = [...new Set(Object.values(controlOf))]
    const length = this.#shortLength()
    const rows = await this.#rows(cell, length, task, controls, label, 'short')
    if (cell.depth !== depths.at(-1)) return rows
    // The question that was just answered, with its needles gone: a cache or a memory that outlives its request shows.
    return [...rows, ...(await this.#rows(cell, length, { ...task, needles: [] }, controls, label, 'no_needle'))]
  }

  async #rows(
    cell: Cell,
    length: number,
    task: NeedleTask,
    names: string[],
    label: string,
    control?: RecallRow['control'],
  ): Promise<RecallRow[]> {
    const { backend, memory, reference } = this.#models
    const { depth, trial } = cell
    // Controls are always run anew, so that a resumed run still shows that the backend works today.
    const journal = control ? undefined : this.#journal
    const where = `${label}: ${formatCount(length)} tokens, depth ${depth}`
    const rows: RecallRow[] = []
    let built: { text: string; tokens: readonly number[]; place: Place } | undefined

    for (const name of names) {
      const kept = journal?.find({ system: name, context_tokens: length, depth, trial })
      if (kept) {
        rows.push(kept)
        continue
      }
      this.#doing = `${where}, ${printable(name)}`
      const { text, tokens, place } = (built ??= await this.#build(cell, length, task))
      await this.#pause()

      const model = (name === 'natural_memory' && memory) || backend
      const row = await measureRow(
        {
          place: { ...(control && { control }), ...place },
          task,
          system: this.#systems.get(name)!,
          document: {
            text,
            tokens: model === backend ? tokens : await tokenizeLong(model, text),
            tokenize: (part) => model.tokenize(part),
            detokenize: (part) => model.detokenize(part),
            signal: this.#session.signal,
          },
          wholeTokens: model === backend ? length : undefined,
          model,
          reference: !control && this.#settings.compared.includes(name) ? reference : undefined,
        },
        this.#settings,
      )
      await journal?.add(row)
      rows.push(row)
    }
    return rows
  }

  async #build(
    cell: Cell,
    length: number,
    task: NeedleTask,
  ): Promise<{ text: string; tokens: readonly number[]; place: Place }> {
    const { seed, language, depths, chunkTokens } = this.#settings
    const { depth, trial } = cell
    const random = seededRandom(seed, 'filler', cell.length, depth, trial)
    const { text, tokens, target } = await buildDocument(this.#models.backend, {
      task,
      length,
      filler: this.#sentences ? ownFiller(this.#sentences, random) : builtInFiller(language, random),
      // Every other needle is put across a chunk boundary, where chance alone would rarely put one.
      straddle: (depths.indexOf(depth) + trial) % 2 === 1 ? chunkTokens : undefined,
      pause: this.#pause,
    })
    const chunkOf = (token: number): number => Math.floor(token / chunkTokens)
    const needle_crosses_chunks = target !== null && chunkOf(target.start) !== chunkOf(target.end - 1)
    const needle_token = target?.start ?? null
    return { text, tokens, place: { context_tokens: length, depth, trial, needle_token, needle_crosses_chunks } }
  }

  #shortLength(): number {
    const { shortLength, lengths, maxNewTokens } = this.#settings
    const { backend, memory } = this.#models
    const context = Math.min(backend.contextSize ?? Infinity, memory?.contextSize ?? Infinity)
    return shortLength ?? Math.min(SHORT_LENGTH, lengths[0]!, Math.max(1, context - maxNewTokens - ROOM_FOR_TEMPLATE))
  }

  readonly #pause = (): Promise<void> => {
    this.#session.progress(this.#doing)
    return this.#session.pause()
  }
}
