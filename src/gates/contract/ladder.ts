import { ABILITIES, ABILITY_NAMES, type AbilityName, has, ruleFor } from '../../backends/abilities.ts'
import type { Abilities, Backend } from '../../backends/backend.ts'
import { isGateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { describeValue, printableLines } from '../../base/text.ts'
import { once } from '../engine/gate.ts'
import type { GateOptions } from '../engine/options.ts'
import { failed, notRun, type Outcome, passed } from '../engine/result.ts'
import { type Session, underTest } from '../engine/session.ts'
import { override } from '../engine/tape.ts'
import { ANSWER_RUNGS } from './answer-rungs.ts'
import { CHAT_RUNGS } from './chat-rungs.ts'
import { declared } from './declared.ts'
import { FINDER_RUNGS } from './finder-rungs.ts'
import { INPUT_TOKEN_RUNGS } from './input-token-rungs.ts'
import { MODEL_RUNGS } from './model-rungs.ts'
import { RANK_RUNGS } from './rank-rungs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { type ContractSamples, DEFAULT_SAMPLES } from './samples.ts'
import { TOKEN_RUNGS } from './token-rungs.ts'
import { TOP_TOKEN_RUNGS } from './top-token-rungs.ts'

export interface BackendContractOptions extends GateOptions {
  backend: Backend
  /** Limits the ladder to these abilities, and makes a missing one fail. Default: whatever the backend has. */
  abilities?: AbilityName[]
  samples?: ContractSamples
  /** `classify` gives each option its own yes or no, so its results need not sum to 1. */
  independent?: boolean
  /** How far a batch may be from its rows, or a row of logits move with later tokens. Default 0.02. */
  maxError?: number
  /** How far a repeat may be from the first result. Default 0.000001. */
  maxRepeatError?: number
}

export const DEFAULT_LIMITS = { maxError: 0.02, maxRepeatError: 1e-6 }

const opens: Rung = {
  name: 'it opens',
  needs: [],
  preparatory: true,
  next: 'fix open({ device, signal }), which loads the model and returns an object of abilities.',
  check: async () => 'it opened',
}

const closes: Rung = {
  name: 'it closes',
  needs: [],
  preparatory: true,
  next: 'fix close(), which releases the model.',
  async check({ abilities }) {
    await abilities.close()
    return 'it closed'
  },
}

const ABILITY_RUNGS = [
  ...MODEL_RUNGS,
  ...RANK_RUNGS,
  ...FINDER_RUNGS,
  ...INPUT_TOKEN_RUNGS,
  ...TOKEN_RUNGS,
  ...TOP_TOKEN_RUNGS,
  ...CHAT_RUNGS,
  ...ANSWER_RUNGS,
]

function isThere(ability: AbilityName): Rung {
  return {
    name: `it has ${ability}`,
    needs: [],
    preparatory: true,
    next: `add to what open() returns: ${ABILITIES[ability].signature}.`,
    async check({ abilities }) {
      const member = abilities[ability]
      const wrong = `${ability} must be ${ruleFor(ability)(member)}, not ${describeValue(member)}`
      demand(has(abilities, ability), member ? wrong : `${ability} is missing`)
      return 'it is there'
    },
  }
}

/** A rung's outcome, and the rung whose failure it comes from. */
type RungOutcome = Outcome & { blame?: Rung }

/** Runs each rung at most once, after those that it rests on. */
export class Ladder {
  readonly rungs: Rung[]
  found: AbilityName[] = []

  readonly #options: BackendContractOptions
  readonly #session: Session
  readonly #outcomes = new Map<Rung, Promise<RungOutcome>>()
  readonly #reported = new Set<Rung>()

  constructor(options: BackendContractOptions, session: Session) {
    this.#options = options
    this.#session = session
    const promised = new Set(options.abilities)
    const chosen = ABILITY_RUNGS.filter(({ needs }) => promised.size === 0 || promised.has(needs[0]!))
    this.rungs = [opens, ...Array.from(promised, isThere), declared, ...chosen, closes]
  }

  async report(rung: Rung): Promise<Outcome> {
    this.#reported.add(rung)
    const { blame, ...outcome } = await this.#outcomeOf(rung)
    if (!blame || blame === rung) return outcome
    // When `-t` picks this rung alone, no other test would show the failure.
    if (!this.#reported.has(blame)) return failed(`it rests on "${blame.name}": ${outcome.message}`)
    return notRun(`it rests on "${blame.name}"`)
  }

  #outcomeOf(rung: Rung): Promise<RungOutcome> {
    if (!this.#outcomes.has(rung)) this.#outcomes.set(rung, this.#attempt(rung))
    return this.#outcomes.get(rung)!
  }

  async #attempt(rung: Rung): Promise<RungOutcome> {
    const ground = rung === opens ? undefined : await this.#outcomeOf(rung.needs.length === 0 ? opens : declared)
    if (ground?.blame) return ground
    try {
      const context = await this.#context()
      const missing = rung.needs.find((name) => !has(context.abilities, name))
      if (missing) return notRun(`the backend has no ${missing}`)
      for (const base of rung.restsOn ?? []) {
        const below = await this.#outcomeOf(base)
        if (below.status !== 'passed') return below
      }
      const outcome = await rung.check(context)
      return typeof outcome === 'string' ? passed(outcome) : outcome
    } catch (error) {
      const failure = { ...failed(`${printableLines(messageOf(error), 21)}\n\nNext: ${rung.next.trim()}`), blame: rung }
      if (rung !== opens || !isGateInputError(error)) return failure
      // A wrong path or option is misuse, and is thrown once. The other rungs rest on it as on any failure.
      this.#outcomes.set(rung, Promise.resolve(failure))
      throw error
    }
  }

  readonly #context = once(async (): Promise<RungContext> => {
    const { backend, samples = {}, independent = false } = this.#options
    const { maxError = DEFAULT_LIMITS.maxError, maxRepeatError = DEFAULT_LIMITS.maxRepeatError } = this.#options
    const abilities = await this.#session.open(underTest('backend', closingOnce(backend)))
    this.found = ABILITY_NAMES.filter((name) => has(abilities, name))
    return {
      abilities: abilities as Required<Abilities>,
      samples: { ...DEFAULT_SAMPLES, ...given(samples) },
      promised: this.#options.abilities ?? [],
      independent,
      maxError,
      maxRepeatError,
    }
  })
}

/** The last rung closes the backend, and the session must not close it again. */
function closingOnce(backend: Backend): Backend {
  return {
    name: backend.name,
    device: backend.device,
    async open(context) {
      const abilities: unknown = await backend.open(context)
      demand(isRecord(abilities), `open() returned ${describeValue(abilities)}`)
      const { close } = abilities
      demand(
        close === undefined || typeof close === 'function',
        `close must be a function, not ${describeValue(close)}`,
      )
      let closed = false
      const closeOnce = async (): Promise<void> => {
        if (closed) return
        closed = true
        await close?.call(abilities)
      }
      return override(abilities, { close: closeOnce })
    },
  }
}
