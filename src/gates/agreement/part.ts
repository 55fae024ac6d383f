import { isAbsolute } from 'node:path'
import { splitState } from '../../backends/state.ts'
import { unknownName } from '../../base/options.ts'
import type { Verdict } from '../../base/verdict.ts'
import type { CaseChoices } from '../../formats/cases/choices.ts'
import { toExactJson } from '../../formats/exact-json.ts'
import { hashPath } from '../../formats/file-hash.ts'
import type { Case } from '../../formats/manifest.ts'
import { revive } from '../../kinds/compare.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { Compared } from '../../kinds/kind.ts'
import { forcedText } from '../../tasks/forced-text.ts'
import type { BySide, Task } from '../../tasks/task.ts'
import { fingerprintOf } from '../engine/fingerprint.ts'
import { partKey } from '../engine/shard.ts'
import { type Doubts, joinDoubts } from './doubts.ts'
import type { MachineFacts } from './machine.ts'
import { NAMED_TASKS } from './options.ts'
import type { CaseRow } from './pairs.ts'
import { joinQueries } from './queries.ts'

/** What the checks are judged by. Every part of a split gate has the same. */
export interface AgreementSettings {
  reference: string
  candidate: string
  manifest: string | null
  unit: 'case' | 'position'
  limits: object
  maxSkipRate: number
  batchSize: number | null
  maxLatencyRatio: number | null
  /** Absent for `classify` and forced text, which `unit` tells apart. */
  task?: string | undefined
  /** Each is absent at its default. */
  truncate?: true | undefined
  sameTokens?: false | undefined
  topTokens?: number | undefined
  /** Of a task with several: the method that the two sides allowed, and the limits that it lifted. */
  method?: string | undefined
  unmeasured?: object | undefined
  /** `maxSkipRate` was given. */
  acceptsRefusals?: true | undefined
  /** Only in a gate with `queries`. */
  search?: { k: number | undefined } | undefined
}

/** All that a run measured. A part stores it as JSON. */
export interface AgreementRun {
  settings: AgreementSettings
  rows: CaseRow[]
  latency: Verdict | null
  machine: MachineFacts | null
  computeUnits: string | null
  loadMs: BySide<number | null>
  /** What the backends say of the abilities that were used. */
  abilityNotes?: string[]
  /** What was in the cases' source, and was not read. */
  caseNotes?: string[]
  /** What a red check advises. */
  nextSteps?: string | undefined
  /** A part from an older release has none. */
  doubts?: Doubts
}

export function taskOf({ task, unit, search }: Pick<AgreementSettings, 'task' | 'unit' | 'search'>): Task {
  const named = NAMED_TASKS[task ?? 'classify']
  if (!named) throw unknownName('a stored result', 'task', task!, Object.keys(NAMED_TASKS))
  return task === undefined && unit === 'position' ? forcedText : (search && named.withQueries) || named
}

/** A digest of what the parts must share. Paths differ between machines, so cases count by what they hold. */
export function keyOf(settings: AgreementSettings, cases: Case[]): string {
  const held =
    settings.unit === 'position'
      ? { texts: cases.map(({ id, state }, position) => ({ position, name: id, text: state })) }
      : cases.map((one, position) => heldBy(one, position, taskOf(settings), cases[position - 1]))
  return partKey({ ...settings, manifest: null }, held)
}

/** A digest of the cases' images and audio, which the key knows at most by name. */
export async function mediaOf({ holds }: Task, cases: Case[]): Promise<string> {
  const digests: (string | undefined)[] = []
  for (const { state } of cases) {
    for (const one of holds === 'image' || holds === 'audio' ? [state] : (splitState(state).images ?? []))
      digests.push(typeof one === 'string' && isAbsolute(one) ? await hashPath(one) : fingerprintOf(one).digest)
  }
  return partKey(digests)
}

function heldBy(
  { state, ...rest }: Case & Partial<CaseChoices>,
  position: number,
  { holds }: Task,
  last?: Partial<CaseChoices>,
): object {
  const isPath = typeof state === 'string' && rest.files !== undefined
  const held = holds === 'tensors' || holds === 'image' ? toExactJson(state) : splitState(state).state
  // A model's thousand labels count once, and not for each case.
  return {
    ...rest,
    ...(rest.options === last?.options && { options: undefined }),
    position,
    state: isPath ? null : held,
  }
}

// Version 1 of the format has other names for these, and a lone measure under `inBatch`.
const STORED_NAMES: Record<string, string> = { flaw: 'fault', mismatch: 'tokenFault' }
const OUR_NAMES = Object.fromEntries(Object.entries(STORED_NAMES).map(([ours, stored]) => [stored, ours]))

function renamed<T extends object>(value: T, names: Record<string, string>): T {
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [names[name] ?? name, member])) as T
}

export function toPart(run: AgreementRun): unknown {
  const store = (cases: Compared[]): Compared[] => cases.map((one) => (isFlaw(one) ? renamed(one, STORED_NAMES) : one))
  const rows = run.rows.map((row) => {
    const inBatch = row.inBatch && store(row.inBatch)
    return {
      ...renamed(row, STORED_NAMES),
      measures: store(row.measures),
      inBatch: inBatch?.length === 1 ? inBatch[0] : inBatch,
    }
  })
  return { ...run, rows }
}

export function joinRuns(parts: AgreementRun[]): AgreementRun {
  const { kind } = taskOf(parts[0]!.settings)
  const load = (cases: Compared | Compared[]): Compared[] =>
    revive(kind, [cases].flat()).map((one) => ('error' in one ? one : renamed(one, OUR_NAMES)))
  const rows = parts
    .flatMap((part) => part.rows)
    .map((row) => ({
      ...renamed(row, OUR_NAMES),
      measures: load(row.measures),
      inBatch: row.inBatch && load(row.inBatch),
    }))
  const latencies = parts.flatMap(({ latency }) => latency ?? [])
  return {
    ...parts[0]!,
    rows: joinQueries(kind, rows).sort((a, b) => a.position - b.position),
    doubts: joinDoubts(parts.flatMap(({ doubts }) => doubts ?? [])),
    // Timings from different machines do not pool, so every part must hold the limit.
    latency: latencies.find(({ pass }) => !pass) ?? latencies[0] ?? null,
  }
}
