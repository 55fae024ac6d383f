import { given } from '../../base/options.ts'
import { BadRequest } from './client.ts'

const NOT_TAKEN = /unknown|unrecogni[sz]ed|unsupported|not (supported|permitted|allowed)/i

/** Writes chat requests with the members that this server takes, which it learns from the server's refusals. */
export class Members {
  readonly #hints: readonly string[]
  readonly #extraBody: Record<string, unknown>
  readonly #refused = new Set<string>()

  /** `hints` are members that only some servers know. What each asks for is checked in the reply, or noted. */
  constructor(hints: readonly string[], extraBody: Record<string, unknown> = {}) {
    this.#hints = hints
    this.#extraBody = extraBody
  }

  /** The members of a case (`own`) and of `extraBody` come last, so they are never left out or renamed. */
  write(body: object, own: object = {}, refused: Iterable<string> = this.#refused): Record<string, unknown> {
    const taken: Record<string, unknown> = { ...body }
    for (const name of refused) {
      if (name === 'max_tokens') taken.max_completion_tokens = taken.max_tokens
      taken[name] = undefined
    }
    return given({ ...taken, ...own, ...this.#extraBody })
  }

  /** A refusal may repeat the whole request, so it is believed only once the request works without those members. */
  async send<T>(body: object, post: (body: object) => Promise<T>, own: object = {}): Promise<T> {
    const refused = [...this.#refused]
    for (;;) {
      const written = this.write(body, own, refused)
      try {
        const reply = await post(written)
        for (const name of refused) this.#refused.add(name)
        return reply
      } catch (error) {
        const named = error instanceof BadRequest ? this.#namedIn(error.message) : []
        const ours = named.filter((name) => name in written && !(name in own) && !(name in this.#extraBody))
        if (ours.length === 0) throw error
        refused.push(...ours)
      }
    }
  }

  #namedIn(refusal: string): string[] {
    if (!NOT_TAKEN.test(refusal)) return []
    const hints = this.#hints.filter((name) => refusal.includes(name))
    return refusal.includes('max_completion_tokens') ? ['max_tokens', ...hints] : hints
  }
}
