// Every text pipeline cuts a long input, and says nothing. This counts the tokens first.
import { DoesNotFitError } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { Abilities, InputTokens } from '../backend.ts'
import type { Texts } from '../heads/classifier.ts'
import { refuseIfLong } from '../onnx/token-feeds.ts'
import type { OpenPipeline } from './head.ts'
import { refusal } from './options.ts'

export interface TokenCounter {
  abilities: Pick<Abilities, 'contextSize' | 'tokenize'>
  /** What the pipeline feeds its model. */
  tokens(texts: Texts[]): Promise<InputTokens>
  /** The same, and it throws unless each text fits, or may be cut. */
  admit(texts: Texts[]): Promise<number[][]>
}

/** The most tokens that the tokenizer leaves whole, the model has positions for, and the user allows. */
export function contextSizeOf(open: OpenPipeline): number {
  return least(open.facts.tokenizer!.maxLength, positionsOf(open), open.options.contextSize)
}

/** Without a `model_max_length` that the model has positions for, a long text reaches the model whole. */
export function cutsLongTexts(open: OpenPipeline): boolean {
  const { maxLength } = open.facts.tokenizer!
  return maxLength !== null && maxLength <= positionsOf(open)
}

const positionsOf = ({ config }: OpenPipeline): number => least(config.max_position_embeddings, config.n_positions)

const least = (...sizes: unknown[]): number =>
  Math.min(...sizes.filter((size): size is number => typeof size === 'number' && size > 0))

export function counterOf(open: OpenPipeline): TokenCounter {
  const { pipeline, facts, options, context } = open
  const { maxLength, size: vocabulary } = facts.tokenizer!
  const contextSize = contextSizeOf(open)
  const cuts = options.truncate ?? context.truncate ?? false
  if (options.truncate && contextSize === options.contextSize && contextSize < (maxLength ?? Infinity))
    throw refusal(
      `truncate cannot cut at a contextSize of ${formatCount(contextSize)}, since the pipeline cuts only at model_max_length. Set that in tokenizer_config.json`,
    )

  async function tokens(texts: Texts[]): Promise<InputTokens> {
    const whole = await pipeline.encode(texts as string[][], true)
    // It keeps the first tokens, and so loses a special token at the end.
    const sequences = cuts ? whole.map((ids) => ids.slice(0, maxLength ?? undefined)) : whole
    return { sequences, cut: sequences.some(({ length }, at) => length < whole[at]!.length), vocabulary }
  }

  return {
    abilities: {
      ...(Number.isFinite(contextSize) && { contextSize }),
      tokenize: async (text) => (await pipeline.encode([[text]], false))[0]!,
    },
    tokens,
    async admit(texts) {
      const { sequences } = await tokens(texts)
      for (const { length } of sequences) {
        if (cuts && length > contextSize) {
          const where = maxLength ? `only at ${formatCount(maxLength)}` : 'only with a model_max_length'
          throw new DoesNotFitError(
            `${formatCount(length)} tokens do not fit in ${formatCount(contextSize)}, and the pipeline cuts ${where}`,
          )
        }
        refuseIfLong(length, contextSize)
      }
      return sequences
    },
  }
}
