import type { Backend } from '../backend.ts'
import { withoutBodySecrets, withoutSecrets } from '../secret-settings.ts'
import { tokenizerFile } from '../tokenizer.ts'
import { checkServerOptions, type OpenAiCompatibleOptions } from './options.ts'

/** A model behind an OpenAI-compatible server, such as llama-server, vLLM, SGLang, Ollama, LM Studio or a hosted API. */
export function openaiCompatible(options: OpenAiCompatibleOptions): Backend {
  checkServerOptions(options)
  const { baseUrl, model, tokenizer, contextSize, vision, topLogprobs, prompts } = options
  const extraBody = withoutBodySecrets(options.extraBody, options.apiKey)
  return {
    name: options.name ?? `${model} at ${new URL(baseUrl).host}`,
    async open(context) {
      const { openServer } = await import('./abilities.ts')
      return openServer(options, context)
    },
    identity: () => ({
      runtime: 'an OpenAI-compatible server',
      files: tokenizer ? [tokenizerFile(tokenizer)] : [],
      settings: {
        baseUrl: withoutSecrets(baseUrl, [options.apiKey]),
        model,
        contextSize,
        vision,
        topLogprobs,
        extraBody,
        prompts,
      },
      unseen: ['the model behind the server'],
    }),
  }
}
