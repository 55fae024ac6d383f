import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { type Backend, defineBackend, llamaCpp, runBackendAgreement } from '../../src/core.ts'
import { opened } from '../support/backends.ts'
import { ROOT, run, scratch } from '../support/project.ts'

const [CONTEXT, CHUNKS] = [256, 4]
// llama-perplexity scores the second half of each chunk, but for the last token.
const [FIRST, SCORED] = [CONTEXT / 2, CONTEXT / 2 - 1]
const TEXT = join(ROOT, 'examples', 'hub', 'texts.txt')

async function perplexity(model: string, base: string, ...flags: string[]) {
  const sizes = ['-c', CONTEXT, '-b', CONTEXT, '--chunks', CHUNKS, '-t', availableParallelism()].map(String)
  const { code, output } = await run('llama-perplexity', [
    '-m',
    model,
    '-f',
    TEXT,
    ...sizes,
    '--kl-divergence-base',
    base,
    ...flags,
  ])
  expect(code, output).toBe(0)
  return output
}

async function theirFigures(model: string, base: string, ...flags: string[]) {
  const output = await perplexity(model, base, '--kl-divergence', ...flags)
  const [kl, klError] = /Mean +KLD: +(\S+) ± +(\S+)/.exec(output)!.slice(1).map(Number)
  const [same, sameError] = /Same top p: +(\S+) ± +(\S+)/.exec(output)!.slice(1).map(Number)
  return { kl, klError, same, sameError }
}

async function ourFigures(reference: Backend, candidate: Backend, texts: number[][]) {
  const result = await runBackendAgreement({
    reference,
    candidate,
    texts,
    fromPosition: FIRST,
    limits: { maxFlipRate: 0 },
  })
  expect(result.checked).toBe(CHUNKS * SCORED)
  return { kl: result.mean_kl!, same: (100 * result.choice_agreement) / result.checked }
}

/** The file has a 20-byte header, the tokens, and for each position a scale, an offset and 16-bit log-probabilities. */
async function savedBy(model: string) {
  const path = join(scratch(), 'logits.bin')
  await perplexity(model, path)
  const saved = readFileSync(path)
  const width = saved.readInt32LE(12)
  const texts = Array.from({ length: CHUNKS }, (_, chunk) =>
    Array.from({ length: CONTEXT - 1 }, (_, at) => saved.readInt32LE(20 + 4 * (chunk * CONTEXT + at))),
  )
  function* scoreTokens(tokens: number[]) {
    const chunk = texts.findIndex((text) => text.join() === tokens.join())
    for (let at = 0; at < tokens.length; at++) {
      const start = 20 + 4 * CHUNKS * CONTEXT + (chunk * SCORED + Math.max(0, at - FIRST)) * (8 + 2 * width)
      const scale = saved.readFloatLE(start)
      yield new Float32Array(new Uint16Array(saved.buffer, saved.byteOffset + start + 8, width)).map(
        (step) => step * scale,
      )
    }
  }
  return { path, texts, backend: defineBackend({ name: model, open: () => ({ tokenize: () => [], scoreTokens }) }) }
}

test("SmolLM2's KL and top-token figures are llama-perplexity's", async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const [f32, q8, q4] = [await smolLm2Gguf('F32'), await smolLm2Gguf('Q8_0'), await smolLm2Gguf('Q4_K_M')]
  const base = await savedBy(f32)

  // On its own logits, only its 16-bit storage stands between the two.
  const [theirs, ours] = [
    await theirFigures(q4, base.path),
    await ourFigures(base.backend, (await savedBy(q4)).backend, base.texts),
  ]
  console.log('Q4_K_M, on the same logits:', { ours, theirs })
  expect(ours.kl / theirs.kl).toBeCloseTo(1, 1)
  expect(ours.same).toBeCloseTo(theirs.same, 2)

  // On the same tokens, two builds of llama.cpp are at work, so they agree within its standard error. From 32 tokens a
  // batch, a build with BLAS multiplies in float32, and no longer quantizes the activations as the other does.
  const reference = llamaCpp({ model: f32 })
  expect((await (await opened(reference)).tokenize(readFileSync(TEXT, 'utf8'))).slice(0, CONTEXT - 1)).toEqual(
    base.texts[0],
  )
  const [theirsLive, oursLive] = [
    await theirFigures(q8, base.path, '-ub', '16'),
    await ourFigures(reference, llamaCpp({ model: q8 }), base.texts),
  ]
  console.log('Q8_0, on the same tokens:', { ours: oursLive, theirs: theirsLive })
  expect(Math.abs(oursLive.kl - theirsLive.kl)).toBeLessThan(3 * Math.SQRT2 * theirsLive.klError)
  expect(Math.abs(oursLive.same - theirsLive.same)).toBeLessThan(3 * Math.SQRT2 * theirsLive.sameError)
})
