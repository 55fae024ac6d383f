import { resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { factsIn } from '../abilities.ts'
import { type Backend, isBackend, type OpenContext } from '../backend.ts'
import { withStoredIn } from '../stored.ts'
import { describeAbilities, replaying } from './answers.ts'
import { Player } from './player.ts'
import { type RecordedOptions, Source } from './source.ts'
import { Store, successorOf } from './store.ts'

const OLDER =
  'an earlier release made its recording, which lacks token ids and the scores behind the options. To compare those too, record it again'

/**
 * Answers from a file of the backend's earlier answers, keyed by its model's hash, its settings and the input. The backend
 * is opened only for what is missing or stale, which is said on standard error, and is an error in CI.
 */
export function recorded(backend: Backend, path: string, options: RecordedOptions = {}): Backend {
  checkValue('recorded: the first argument', backend, isBackend)
  checkValue('recorded: the path', path, is.text)
  checkOptions('recorded', options, { mode: is.oneOf('record', 'replay'), version: is.text })
  const name = `${backend.name} (recorded)`

  // It names no device: a replay needs none, and the backend's own is asked for only when it is opened.
  const replay: Backend = {
    name,
    ...(backend.identity && { identity: () => backend.identity!() }),

    async open({ device, ...context }) {
      if (device.kind !== 'cpu') {
        throw new GateInputError(
          `${printable(name)} cannot stand for a run on a GPU. Use a recording as the reference.`,
        )
      }
      const source = new Source(backend, path, options, context)
      try {
        const { store, unverified } = await openStore(backend, path, source, context)
        if (unverified.length > 0)
          console.warn(`model-gates: replaying ${showPath(path)}, but ${unverified.join('; ')}.`)
        const { abilities, device: recordedOn, keeps_behind } = store.header
        const player = new Player(store, source, context)
        return {
          ...replaying(store, abilities, player),
          ...factsIn(store.header),
          ...(!keeps_behind && { abilityNotes: { classify: OLDER } }),
          device: recordedOn && { ...recordedOn, name: `${recordedOn.name}, when recorded` },
          replayed: true,
          unverified,
          close: () => player.close(),
        }
      } catch (error) {
        await source.close()
        throw error
      }
    },
  }
  return withStoredIn(replay, { kind: 'recording', path, source: backend })
}

async function openStore(
  backend: Backend,
  given: string,
  source: Source,
  { signal, onRecord }: Omit<OpenContext, 'device'>,
): Promise<{ store: Store; unverified: string[] }> {
  const path = resolve(given)
  if (source.records) await Store.sweep(path)
  const store = await Store.read(path)
  const { changed = [], unverified = [] } = store ? await source.check(store.header) : {}
  if (store && changed.length === 0) return { store, unverified }

  const next = store && (await Store.read(path, successorOf(path)))
  const ofNext = next && (await source.check(next.header))
  if (next && ofNext?.changed.length === 0) {
    // This run may put it in the stale one's place.
    if (source.records) onRecord?.()
    const unfinished = `the recording is stale, and ${showPath(successorOf(given))}, which an unfinished run left, stands in for it`
    return { store: next, unverified: [unfinished, ...ofNext.unverified] }
  }

  const live = await source.open(store ? `is stale: ${changed.slice(0, 5).join('; ')}` : 'does not exist')
  const header = {
    backend: backend.name,
    made_by: await source.provenance(),
    ...describeAbilities(live),
    keeps_behind: true as const,
  }
  onRecord?.()
  return { store: await Store.start(path, header, signal), unverified: [] }
}
