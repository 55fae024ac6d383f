import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { llamaCpp, onnx, runBackendAgreement } from '../../src/core.ts'
import { opened } from '../support/backends.ts'
import { failedChecks } from '../support/classifiers.ts'
import { ROOT, run, runCli, scratch } from '../support/project.ts'

const cases = join(ROOT, 'examples', 'hub', 'cases.jsonl')
const [FP32, INT8] = ['model.onnx', 'model_quantized.onnx'].map((file) => `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}`)

describe('MiniLM', () => {
  test('in fp32 does not depend on padding or batch mates', async () => {
    const result = await runBackendAgreement({
      reference: onnx({ model: FP32 }),
      candidate: onnx({ model: FP32, padTo: 48 }),
      cases,
      batchSize: 8,
      limits: { maxError: 1e-4 },
    })
    expect(result).toMatchObject({ pass: true, checked: 120 })
    // Guessing gets a quarter.
    expect(result.accuracy!.reference).toBeGreaterThan(0.6)
  })

  test('in int8 breaks the default limits, alone and in a batch', async () => {
    const { code, stdout } = await runCli([
      'agree',
      '--reference',
      FP32,
      '--candidate',
      INT8,
      '--manifest',
      cases,
      '--batch-size',
      '8',
    ])
    const result = JSON.parse(stdout)
    expect(code).toBe(1)
    expect(failedChecks(result)).toEqual(
      expect.arrayContaining(['is within probability', 'answers a case alone as it does in a batch']),
    )
    expect(result.choice_agreement).toBeGreaterThan(100)
  })

  test('reads past the 128 tokens at which its tokenizer file would cut, and refuses what does not fit', async () => {
    const { embed } = await opened(onnx({ model: FP32 }))
    const ending = async (end: string) => (await embed([`${'word '.repeat(200)}${end}`])).data
    expect(await ending('cat')).not.toEqual(await ending('tax'))
    await expect(embed(['word '.repeat(511)])).rejects.toThrow('513 tokens do not fit in 512')
  })
})

test("SmolLM2's KL and top-token figures are llama-perplexity's, on the same tokens", async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const [CONTEXT, CHUNKS] = [256, 7]
  const file = join(ROOT, 'examples', 'hub', 'texts.txt')
  const base = join(scratch(), 'base.bin')
  const perplexity = async (model: string, ...flags: string[]) => {
    const sizes = ['-c', CONTEXT, '-b', CONTEXT, '--chunks', CHUNKS, '-t', availableParallelism()].map(String)
    const { code, output } = await run('llama-perplexity', [
      '-m',
      model,
      '-f',
      file,
      ...sizes,
      '--kl-divergence-base',
      base,
      ...flags,
    ])
    expect(code, output).toBe(0)
    return output
  }
  const f32 = await smolLm2Gguf('F32')
  await perplexity(f32)

  // Its file starts with a magic, the context, the vocabulary's size, the number of chunks and then its tokens.
  const saved = readFileSync(base)
  const tokens = Array.from({ length: CONTEXT * CHUNKS }, (_, at) => saved.readInt32LE(20 + 4 * at))
  const reference = llamaCpp({ model: f32 })
  expect((await (await opened(reference)).tokenize(readFileSync(file, 'utf8'))).slice(0, tokens.length)).toEqual(tokens)
  // It scores the second half of each chunk, but for the last token.
  const texts = Array.from({ length: CHUNKS }, (_, chunk) => tokens.slice(chunk * CONTEXT, (chunk + 1) * CONTEXT - 1))

  for (const type of ['Q8_0', 'Q4_K_M'] as const) {
    const model = await smolLm2Gguf(type)
    const output = await perplexity(model, '--kl-divergence')
    const [kl, klError] = /Mean +KLD: +(\S+) ± +(\S+)/.exec(output)!.slice(1).map(Number)
    const [same, sameError] = /Same top p: +(\S+) ± +(\S+)/.exec(output)!.slice(1).map(Number)
    const result = await runBackendAgreement({
      reference,
      candidate: llamaCpp({ model }),
      texts,
      fromPosition: CONTEXT / 2,
      limits: { maxFlipRate: 0 },
    })
    const ours = (100 * result.choice_agreement) / result.checked
    console.log(
      `${type}, ${result.checked} positions: KL ${result.mean_kl} against ${kl} ± ${klError}; same top ${ours} against ${same} ± ${sameError}`,
    )

    // The two are different builds of llama.cpp, whose quantised kernels round differently.
    expect(result.checked).toBe(CHUNKS * (CONTEXT / 2 - 1))
    expect(Math.abs(result.mean_kl! - kl)).toBeLessThan(3 * klError)
    expect(Math.abs(ours - same)).toBeLessThan(3 * sameError)
  }
})
