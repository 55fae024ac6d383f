import { given } from '../../base/options.ts'
import type { Tensor } from '../../base/tensor.ts'
import { signsOf } from '../../kinds/embedding/bytes.ts'
import type { TextRole } from '../backend.ts'
import { type Texts, textsOf } from '../heads/classifier.ts'
import { zeroShotHead } from '../heads/embedder.ts'
import { noting } from '../onnx/doubts.ts'
import { poolOf } from '../onnx/pooling.ts'
import { readSentenceFiles } from '../onnx/sentence-files.ts'
import { UNUSED_PROMPTS, WITHOUT_QUERIES } from '../role-prompts.ts'
import { fileOf, poolsByFiles } from './files.ts'
import { type Head, type OpenPipeline, rowsOf, TRIAL_TEXT } from './head.ts'
import { refusal } from './options.ts'
import type { PlainTensor } from './pipeline.ts'
import { counterOf } from './counter.ts'

const POOLED_HERE = "the pipeline's token vectors were pooled as onnx() pools them. For the app's own, give callOptions"

export const embedding: Head = {
  trial: (pipeline) => pipeline.call({ args: [TRIAL_TEXT] }),

  async abilities(open) {
    const { pipeline, facts, options, callOptions, context } = open
    const counter = counterOf(open)
    const model = fileOf(options, 'config.json')
    const files = poolsByFiles(options) ? await readSentenceFiles(model, context.signal) : undefined
    const pool = poolsByFiles(options) && (await poolOf({ model }, files, context.signal))
    const prompts = { ...files?.prompts, ...given({ default: options.prompts?.document, ...options.prompts }) }
    const prompted = (texts: Texts[], role?: TextRole): Texts[] =>
      texts.map(([text]) => [(prompts[role ?? 'default'] ?? '') + text])

    async function embed(given: string[], role?: TextRole): Promise<Tensor> {
      const texts = prompted(
        given.map((text) => [text]),
        role,
      )
      const fed = await counter.admit(texts)
      const output = (await pipeline.call({ args: [texts.flat(), callOptions] })).output as PlainTensor | undefined
      if (output?.dims.length !== (pool ? 3 : 2))
        throw refusal('the model gives no vector for each token, as last_hidden_state, logits or token_embeddings')
      let vectors = rowsOf(callOptions.quantize ? unpacked(output) : output)
      if (pool) {
        const [states, padded] = [vectors, output.dims[1]!]
        const prompt = await promptLength(open, prompts[role ?? 'default'])
        vectors = fed.map(({ length }, row) => {
          const start = row * padded + (facts.tokenizer!.padsLeft ? padded - length : 0)
          return pool(states.slice(start, start + length), prompt)
        })
      }
      return { data: Float32Array.from(vectors.flat()), dims: [texts.length, vectors[0]!.length], type: 'float32' }
    }

    const { precision = 'binary' } = callOptions as { precision?: string }
    const doubts = [pool && POOLED_HERE, Boolean(callOptions.quantize) && 'each bit of its vectors was read as 1 or -1']
    const unused = [prompts.query, prompts.document].some((one) => one && one !== prompts.default) && UNUSED_PROMPTS
    return noting(
      {
        ...counter.abilities,
        inputTokens: (input, role) => counter.tokens(prompted(textsOf(input, false), role)),
        embed,
        ...(Boolean(callOptions.quantize) && { outputSettings: { format: `precision: '${precision}'` } }),
        ...zeroShotHead(embed, options.scale),
      },
      { embed: doubts, classify: doubts, [WITHOUT_QUERIES]: [unused] },
    )
  },
}

/** With the special tokens before it, and without one that ends the text. */
async function promptLength({ pipeline }: OpenPipeline, prompt: string | undefined): Promise<number> {
  if (!prompt) return 0
  const [[ids], [own]] = [await pipeline.encode([[prompt]], true), await pipeline.encode([[prompt]], false)]
  return ids!.length - Number(ids!.at(-1) !== own!.at(-1))
}

function unpacked({ data, dims }: PlainTensor): PlainTensor {
  return {
    data: signsOf(data, data instanceof Int8Array),
    dims: [dims[0]!, dims[1]! * 8],
  }
}
