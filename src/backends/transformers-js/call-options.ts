// A pipeline passes over an option that it does not know. These are the ones that each reads.
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, given, is, rule, type Rule } from '../../base/options.ts'
import type { PipelineTask } from './tasks.ts'

export type CallOptions = Record<string, unknown>

const ids = rule('an array of token ids', (value) => Array.isArray(value) && value.every((id) => !is.count(id)))

/** What changes a greedy generation. */
export const ADJUSTMENTS: Record<string, Rule> = {
  repetition_penalty: is.positive,
  no_repeat_ngram_size: is.count,
  bad_words_ids: is.listOf(ids),
  min_length: is.count,
  min_new_tokens: is.count,
  forced_bos_token_id: is.count,
  forced_eos_token_id: is.either(is.count, ids),
  suppress_tokens: ids,
  begin_suppress_tokens: ids,
}

const GENERATION: Record<string, Rule> = {
  ...ADJUSTMENTS,
  max_new_tokens: is.positiveCount,
  eos_token_id: is.either(is.count, ids),
  do_sample: is.boolean,
  temperature: is.nonNegative,
  top_k: is.count,
  num_beams: is.oneOf(1),
}

const READ: Record<PipelineTask, Record<string, Rule>> = {
  'feature-extraction': {
    pooling: is.oneOf('mean', 'cls', 'first_token', 'last_token', 'eos'),
    normalize: is.boolean,
    quantize: is.boolean,
    precision: is.oneOf('binary', 'ubinary'),
  },
  'text-classification': { top_k: is.anything },
  'image-classification': { top_k: is.anything },
  'zero-shot-classification': {
    hypothesis_template: rule('a text with {} in it', (value) => typeof value === 'string' && value.includes('{}')),
    multi_label: is.boolean,
  },
  'token-classification': {
    aggregation_strategy: is.oneOf('none', 'simple'),
    ignore_labels: rule('an array of labels', (value) => Array.isArray(value) && value.every((one) => !is.text(one))),
  },
  'object-detection': { threshold: is.fraction, percentage: is.boolean },
  'automatic-speech-recognition': {
    ...GENERATION,
    language: is.text,
    task: is.oneOf('transcribe', 'translate'),
    chunk_length_s: is.nonNegative,
    stride_length_s: is.nonNegative,
    return_timestamps: is.oneOf(true, false, 'word'),
    force_full_sequences: is.boolean,
  },
  'text-generation': {
    ...GENERATION,
    add_special_tokens: is.boolean,
    return_full_text: is.boolean,
    chat_template: is.text,
    documents: is.listOf(is.object),
    tools: is.listOf(is.object),
    tokenizer_encode_kwargs: is.object,
  },
}

export function checkCallOptions(where: string, task: PipelineTask, callOptions: CallOptions | undefined): void {
  if (!callOptions) return
  const options = given(callOptions)
  const refuse = (reason: string): never => {
    throw new GateInputError(`${where}${reason}`)
  }
  if ('do_sample' in READ[task]) {
    if ('top_p' in options) refuse('.top_p has no effect, since Transformers.js does not follow it')
    if ('generation_config' in options) refuse('.generation_config cannot be compared. Give each of its settings here.')
  } else if ('top_k' in READ[task] && (options.top_k ?? null) !== null) {
    refuse('.top_k would hide the other classes from the gate. Leave it out.')
  }
  if (task === 'feature-extraction' && (options.pooling ?? 'none') === 'none')
    refuse(" needs pooling, such as 'mean', since the pipeline gives a vector for each token without it")
  checkOptions(where, options, READ[task])

  if ('max_length' in ((options.tokenizer_encode_kwargs ?? {}) as object))
    refuse('.tokenizer_encode_kwargs.max_length would cut a prompt, and say nothing')
  if (options.precision && !options.quantize) refuse('.precision has no effect without quantize: true')
  const { chunk_length_s: chunk = 0, stride_length_s: stride } = options as Record<string, number | undefined>
  if (stride !== undefined && 2 * stride >= chunk)
    refuse('.stride_length_s needs a chunk_length_s of more than twice its size')
}
