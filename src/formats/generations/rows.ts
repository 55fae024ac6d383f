import { GateInputError, isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import { readToolCalls } from '../../kinds/generation/tool-calls.ts'
import { showPath } from '../files.ts'
import { parsePythonJson } from '../python-json.ts'
import type { Line } from '../text-file.ts'

export type KeyPart = string | number | null

/** Phase, run, batch and example. */
export type RowKey = [phase: string | null, run: KeyPart, batch: KeyPart, example: KeyPart]

/** One line of a generations file. A field is read, and can be found wrong, only when it is asked for. */
export class GenerationRow {
  readonly place: string
  readonly #fields: Record<string, unknown>

  constructor(path: string, { number, text }: Line) {
    this.place = `${showPath(path)} line ${number}`
    const hint = 'The file must hold one JSON object on each line.'
    if (text === '[' || text === '{') throw new GateInputError(`${this.place} is only "${text}". ${hint}`)
    const fields = parsePythonJson(text, this.place)
    if (!isRecord(fields)) throw new GateInputError(`${this.place} is ${describeValue(fields)}. ${hint}`)
    this.#fields = fields
  }

  get backend(): string {
    const checked = this.#required('backend')
    // A backend may be named after a version, such as "1.0".
    return typeof this.#fields.backend === 'string' ? this.#fields.backend.trim().normalize() : String(checked)
  }

  get key(): RowKey {
    const phase = this.#aliased('phase', 'run_kind')
    const run = this.#aliased('run_idx', 'run_index')
    return [
      phase === null ? null : String(phase).toLowerCase(),
      run,
      this.#id('batch_id'),
      this.#required('example_index'),
    ]
  }

  /** Trimmed, and followed by its tool calls. */
  get text(): string | null {
    const calls = readToolCalls(Number.isNaN(this.#fields.tool_calls) ? null : this.#fields.tool_calls)
    if (isFlaw(calls)) throw new GateInputError(`${this.place} ${calls.flaw}`)
    return calls ? `${this.#written ?? ''} [calls ${calls}]`.trim() : this.#written
  }

  get #written(): string | null {
    const text = this.#fields.generated_text ?? null
    // A table tool turns the answer "42" into a number.
    if (Number.isSafeInteger(text)) return String(text as number)
    if (text !== null && typeof text !== 'string') throw this.#wrong('generated_text', 'text')
    return text?.trim() ?? null
  }

  tokenIds(name: 'generated_token_ids_visible' | 'generated_token_ids_all'): number[] | null {
    const list = this.#fields[name] ?? null
    if (list === null) return null
    if (!Array.isArray(list)) throw this.#wrong(name, 'an array of token ids')
    const ids = list.map(asNumber)
    const bad = ids.findIndex((id) => !Number.isSafeInteger(id))
    if (bad >= 0) throw this.#wrong(`${name}[${bad}]`, 'a token id', list[bad])
    return ids as number[]
  }

  get exactMatch(): boolean {
    const value = asNumber(this.#fields.exact_match ?? false)
    const word = typeof value === 'string' ? value.trim().toLowerCase() : value
    if (word === true || word === 1 || word === 'true') return true
    if (word === false || word === 0 || word === 'false') return false
    throw this.#wrong('exact_match', 'true or false')
  }

  #id(name: string): KeyPart {
    const value = asNumber(this.#fields[name] ?? null)
    if (value === null || Number.isSafeInteger(value)) return value as number | null
    if (typeof value === 'string' && value.trim()) return value.trim().normalize()
    throw this.#wrong(name, 'a whole number or a name')
  }

  #required(name: string): string | number {
    const value = this.#id(name)
    if (value === null) throw new GateInputError(`${this.place} has no ${name}`)
    return value
  }

  #aliased(name: string, alias: string): KeyPart {
    const [value, other] = [this.#id(name), this.#id(alias)]
    if (value !== null && other !== null && value !== other) {
      throw new GateInputError(`${this.place}: ${name} and ${alias} are two names for one field, and they differ`)
    }
    return value ?? other
  }

  #wrong(name: string, expected: string, value = this.#fields[name]): GateInputError {
    return new GateInputError(`${this.place}: ${name} must be ${expected}, not ${describeValue(value)}`)
  }
}

/** "3" and "3.0" are 3. Longer ids stay text, since a number would round them. */
function asNumber(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[+-]?\d{1,15}(\.0*)?\s*$/.test(value) ? Number(value) : value
}
