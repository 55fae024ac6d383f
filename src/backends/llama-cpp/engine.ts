import type { LlamaContext, LlamaContextSequence, LlamaModel, Token } from 'node-llama-cpp'
import { DoesNotFitError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import { formatCount } from '../../base/text.ts'
import { flashAttentionFor, refuseIgnoredAttention } from './attention.ts'
import type { Loaded } from './load.ts'
import { DEFAULT_BATCH_SIZE, type LlamaSettings } from './options.ts'
import { withCause } from './runtime.ts'
import type { Encoder } from './text.ts'

export type Sequence = LlamaContextSequence

/** What the model gave each option, and how much of the whole vocabulary's probability that was. */
export interface OptionScores {
  probabilities: number[]
  mass: number
}

/** The tokens that llama.cpp has evaluated on this sequence so far. */
export function tokensEvaluated({ tokenMeter }: Sequence): number {
  return tokenMeter.usedInputTokens + tokenMeter.usedOutputTokens
}

/** A loaded model and its contexts. */
export class Engine {
  readonly model: LlamaModel
  readonly encoder: Encoder
  readonly settings: LlamaSettings
  readonly contextSize: number
  readonly batchSize: number
  readonly threads: number
  readonly signal: AbortSignal

  readonly #contexts = new Map<string, { context: LlamaContext; sequences: Sequence[] }>()
  #last: Promise<unknown> = Promise.resolve()

  constructor({ model, threads }: Loaded, encoder: Encoder, settings: LlamaSettings, signal: AbortSignal) {
    this.model = model
    this.encoder = encoder
    this.settings = settings
    this.contextSize = settings.contextSize ?? model.trainContextSize
    this.batchSize = settings.batchSize ?? DEFAULT_BATCH_SIZE
    this.threads = threads
    this.signal = signal
  }

  /** Calls share sequences, so they take turns. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work)
    this.#last = result.catch(() => undefined)
    return result
  }

  /** A full sequence would erase its oldest tokens without a word, so every input passes through here first. */
  refuseOverflow(tokens: number, what = 'the prompt'): void {
    if (tokens <= this.contextSize) return
    const sizes = `${formatCount(tokens)} tokens, and the context holds ${formatCount(this.contextSize)}`
    throw new DoesNotFitError(`${what} needs ${sizes}`)
  }

  /** The context to ask for. node-llama-cpp keeps one cell of it free. */
  cellsFor(tokens: number): number {
    // Not much more than is needed: a branch gets a copy of the whole cache, used or not.
    const roomy = Math.min(this.contextSize, Math.max(2048, tokens * 1.125))
    return Math.ceil(((this.settings.contextSize ?? roomy) + 1) / 256) * 256
  }

  /** The sequences of a named context, each with room for `tokens`. They keep their state unless it had to grow. */
  async sequences(name: 'fresh' | 'shared' | 'chat', count: number, tokens: number): Promise<Sequence[]> {
    this.refuseOverflow(tokens)
    const held = this.#contexts.get(name)
    if (held && held.context.contextSize > tokens) return held.sequences
    this.#contexts.delete(name)
    await held?.context.dispose()

    const { batchSize, threads } = this
    const contextSize = this.cellsFor(tokens)
    const flashAttention = flashAttentionFor(this.settings)
    const options = { contextSize, sequences: count, batchSize, threads, ...(flashAttention && { flashAttention }) }
    const context = await withCause(
      () => this.model.createContext({ ...options, failedCreationRemedy: false }),
      (cause) => new Error(`llama.cpp cannot make a context of ${formatCount(contextSize)} tokens: ${cause}`),
    )
    refuseIgnoredAttention(this.model, context, this.settings)
    const sequences = Array.from({ length: count }, () => context.getSequence())
    this.#contexts.set(name, { context, sequences })
    return sequences
  }

  /** The sequence of a named context that has no room for `tokens`, and that `sequences` would replace. */
  outgrown(name: 'chat', tokens: number): Sequence | undefined {
    const held = this.#contexts.get(name)
    return held && held.context.contextSize <= tokens ? held.sequences[0] : undefined
  }

  /** An empty sequence with room for `tokens`. */
  async fresh(tokens: number): Promise<Sequence> {
    const [sequence] = await this.sequences('fresh', 1, tokens)
    await sequence!.clearHistory()
    return sequence!
  }

  /** The device memory that the model and its contexts hold, as llama.cpp counts it. */
  get vramBytes(): number {
    return (
      this.model.memoryUsage.vram + sum([...this.#contexts.values()].map(({ context }) => context.memoryUsage.vram))
    )
  }

  /**
   * An input in batches. A time-out is noticed between two of them. They are of even size, since on the CPU a short last
   * batch costs several times as much a token.
   */
  *batches(tokens: Token[]): Generator<Token[]> {
    const split = Math.floor(tokens.length * (this.settings.splitAt ?? 0))
    for (const part of [tokens.slice(0, split), tokens.slice(split)]) {
      const size = Math.ceil(part.length / Math.ceil(part.length / this.batchSize))
      for (let start = 0; start < part.length; start += size) {
        this.signal.throwIfAborted()
        yield part.slice(start, start + size)
      }
    }
  }

  async prefill(sequence: Sequence, tokens: Token[]): Promise<void> {
    for (const batch of this.batches(tokens)) await sequence.evaluateWithoutGeneratingNewTokens(batch)
  }

  /** Evaluates every batch but the last, which it returns. */
  async prefillMost(sequence: Sequence, tokens: Token[]): Promise<Token[]> {
    let last: Token[] = []
    for (const batch of this.batches(tokens)) {
      await sequence.evaluateWithoutGeneratingNewTokens(last)
      last = batch
    }
    return last
  }

  /** Evaluates `tokens`, and reads the options from the logits after the last. */
  async scoreOptions(sequence: Sequence, tokens: Token[], options: Token[][]): Promise<OptionScores> {
    const batch = await this.prefillMost(sequence, tokens)
    // The selected token is the top one, to which the total weight is relative.
    const logits = { filter: { tokens: options.flat(), includeSelected: true } }
    const outputs = await sequence.controlledEvaluate([
      ...batch.slice(0, -1),
      [batch.at(-1)!, { generateNext: { logits, totalLogitWeight: true } }],
    ])
    const next = outputs.at(-1)?.next
    const logit = (token: Token): number => next?.logits?.get(token) ?? NaN
    const best = Math.max(...options.flat().map(logit))
    const weights = options.map((spellings) => sum(spellings.map((token) => Math.exp(logit(token) - best))))
    const total = sum(weights)
    const top = Math.max(...(next?.logits?.values() ?? []))
    return {
      probabilities: weights.map((weight) => weight / total),
      mass: Math.min(1, (total * Math.exp(best - top)) / (next?.totalLogitWeight ?? NaN)),
    }
  }
}
