import { abilitiesWhere, ABILITIES, type AbilityName, has } from '../../backends/abilities.ts'
import type { Abilities, Backend } from '../../backends/backend.ts'
import { servedModels } from '../../backends/served-model.ts'
import { isRecord } from '../../base/errors.ts'
import { override } from '../../gates/engine/tape.ts'

const STREAMS: AbilityName[] = ['scoreTokens', 'topTokens']

export interface Interceptor {
  call(name: AbilityName, args: unknown[], call: () => unknown): unknown
  stream(name: AbilityName, args: unknown[], call: () => AsyncIterable<unknown>): AsyncIterable<unknown>
}

/** The same abilities, of which every call goes through `interceptor`. */
export function intercept(abilities: Abilities, interceptor: Interceptor): Abilities {
  const names = abilitiesWhere(({ fact }) => !fact).filter((name) => has(abilities, name))
  const wrapped = names.map((name) => {
    const own = (args: unknown[]): unknown => Reflect.apply(abilities[name] as () => unknown, abilities, args)
    async function* rows(args: unknown[]): AsyncGenerator {
      yield* own(args) as AsyncIterable<unknown>
    }
    const call = (...args: unknown[]): unknown =>
      STREAMS.includes(name)
        ? interceptor.stream(name, args, () => rows(args))
        : interceptor.call(name, args, () => own(args))
    return [name, call]
  })
  const result = override(abilities, Object.fromEntries(wrapped) as Abilities)
  if (servedModels.has(abilities)) servedModels.set(result, servedModels.get(abilities)!)
  return result
}

/** Adds up the time that a backend spends on outputs, by ability, for the tasks that the gate does not time. */
export function withClock(backend: Backend, spent: Map<AbilityName, number>): Backend {
  async function timed<T>(name: AbilityName, work: () => T): Promise<Awaited<T>> {
    const start = performance.now()
    try {
      return await work()
    } finally {
      if (ABILITIES[name].givesOutputs) spent.set(name, (spent.get(name) ?? 0) + performance.now() - start)
    }
  }
  const clock: Interceptor = {
    call: (name, _, call) => timed(name, call),
    async *stream(name, _, call) {
      const rows = call()[Symbol.asyncIterator]()
      try {
        for (;;) {
          const next = await timed(name, () => rows.next())
          if (next.done) return
          yield next.value
        }
      } finally {
        await rows.return?.()
      }
    },
  }
  return override(backend, {
    async open(context) {
      const abilities = await backend.open(context)
      return isRecord(abilities) ? intercept(abilities, clock) : abilities
    },
  })
}
