import { hash } from 'node:crypto'
import { has } from '../../backends/abilities.ts'
import type { Abilities, Backend } from '../../backends/backend.ts'

/** Keeps what a backend answers in a healthy run, so that the runs with faults need not compute it again. */
export class Tape {
  readonly #backend: Backend
  readonly #replies = new Map<string, unknown>()
  #open: Abilities | undefined

  constructor(backend: Backend) {
    this.#backend = backend
  }

  /** Every call still reaches the backend: a repeat that came from the tape would prove nothing. */
  recording(): Backend {
    return this.#like(async (context) => {
      const abilities = (this.#open = await this.#backend.open(context))
      return this.#intercept(abilities, async (key, call) => {
        const reply = await call()
        if (!this.#replies.has(key)) this.#replies.set(key, structuredClone(reply))
        return reply
      })
    })
  }

  /** Answers from the tape where it can, and else from the backend that the healthy run still has open. */
  replaying(change: (healthy: Abilities) => Abilities = () => ({})): Backend {
    return this.#like(() => {
      const healthy = this.#intercept(this.#open!, async (key, call) =>
        this.#replies.has(key) ? structuredClone(this.#replies.get(key)) : call(),
      )
      return override(healthy, { ...change(healthy), close: undefined })
    })
  }

  #like(open: Backend['open']): Backend {
    return override(this.#backend, { open })
  }

  #intercept(abilities: Abilities, through: (key: string, call: () => unknown) => Promise<unknown>): Abilities {
    const wrapped = (['answer', 'generate', 'chat'] as const).flatMap((name) => {
      const call = (...args: [never]): unknown =>
        through(hash('sha256', JSON.stringify([name, ...args])), () => abilities[name]!(...args))
      return has(abilities, name) ? [[name, call]] : []
    })
    return override(abilities, Object.fromEntries(wrapped) as Abilities)
  }
}

/** Unlike a spread, this keeps the methods of a class, and their `this`. */
export function override<T extends object>(original: T, changes: Partial<T>): T {
  return new Proxy(changes as T, {
    ownKeys: () => [...new Set([...Object.keys(original), ...Object.keys(changes)])],
    getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
    get(_, name) {
      const value: unknown = Reflect.get(Object.hasOwn(changes, name) ? changes : original, name)
      return typeof value === 'function' ? (value.bind(original) as unknown) : value
    },
  })
}
