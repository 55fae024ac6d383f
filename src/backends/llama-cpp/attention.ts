// The runtime drops some settings of the attention without a word. A gate on one would compare a model with itself.
import type { LlamaContext, LlamaModel } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { ggmlType } from '../../formats/gguf/types.ts'
import { kvTypes, type LlamaSettings } from './options.ts'

/**
 * What a context must be asked for. node-llama-cpp turns the model's default off for some architectures that llama.cpp
 * can run with it, such as Gemma 2, but does not filter a context's own option.
 */
export function flashAttentionFor(settings: LlamaSettings): boolean | undefined {
  return settings.flashAttention ?? (kvTypes(settings).value.includes('q') || undefined)
}

/** Throws unless a context made with these settings has them. */
export function refuseIgnoredAttention(model: LlamaModel, context: LlamaContext, settings: LlamaSettings): void {
  const architecture = printable(model.architecture)
  const flash = flashAttentionFor(settings)
  const flashOption = settings.flashAttention === undefined ? 'kvType' : 'flashAttention'
  const refuse = (option: string, why: string): never => {
    throw new GateInputError(`llamaCpp: ${option} would have no effect, since ${why}`)
  }

  if (model.fileInsights.isRecurrent) {
    if (settings.kvType !== undefined) refuse('kvType', `a ${architecture} model has no KV cache`)
    if (flash) refuse(flashOption, `a ${architecture} model has no attention`)
  }
  if (flash && architecture === 'grok') refuse(flashOption, 'llama.cpp turns flash attention off for a grok model')
  if (flash && settings.reuse === 'decision-context' && !model.flashAttentionSupported) {
    refuse(
      flashOption,
      `a decision context turns flash attention off for this ${architecture} model. Use another reuse`,
    )
  }
  if (flash !== undefined && context.flashAttention !== flash) {
    refuse(flashOption, `node-llama-cpp set flash attention to ${context.flashAttention}`)
  }
  const asked = kvTypes(settings)
  const [key, value] = [context.kvCacheKeyType, context.kvCacheValueType].map((id) => ggmlType(id)?.name.toLowerCase())
  if (key !== asked.key || value !== asked.value) {
    refuse('kvType', `node-llama-cpp made a cache of ${key} keys and ${value} values`)
  }
}
