import { given } from '../../base/options.ts'
import { BadRequest } from './client.ts'

/** Members that only some servers know. What each asks for is checked in the reply, or noted. */
const HINTS = [
  'chat_template_kwargs',
  'cache_prompt',
  'cache_salt',
  'continue_final_message',
  'add_generation_prompt',
  'stream_options',
]
const NOT_TAKEN = /unknown|unrecogni[sz]ed|unsupported|not (supported|permitted|allowed)/i

/** Writes chat requests with the members that this server takes, which it learns from the server's refusals. */
export class Members {
  readonly #extraBody: Record<string, unknown>
  readonly #refused = new Set<string>()

  constructor(extraBody: Record<string, unknown> = {}) {
    this.#extraBody = extraBody
  }

  /** `extraBody` comes last, so the user's own members are never left out or renamed. */
  write(body: object, refused: Iterable<string> = this.#refused): object {
    const taken: Record<string, unknown> = { ...body }
    for (const name of refused) {
      if (name === 'max_tokens') taken.max_completion_tokens = taken.max_tokens
      taken[name] = undefined
    }
    return given({ ...taken, ...this.#extraBody })
  }

  /** A refusal may repeat the whole request, so it is believed only once the request works without those members. */
  async send<T>(body: object, post: (body: object) => Promise<T>): Promise<T> {
    const refused = [...this.#refused]
    for (;;) {
      const written = this.write(body, refused)
      try {
        const reply = await post(written)
        for (const name of refused) this.#refused.add(name)
        return reply
      } catch (error) {
        const named = error instanceof BadRequest ? namedIn(error.message) : []
        const ours = named.filter((name) => name in written && !(name in this.#extraBody))
        if (ours.length === 0) throw error
        refused.push(...ours)
      }
    }
  }
}

function namedIn(refusal: string): string[] {
  if (!NOT_TAKEN.test(refusal)) return []
  const hints = HINTS.filter((name) => refusal.includes(name))
  return refusal.includes('max_completion_tokens') ? ['max_tokens', ...hints] : hints
}
