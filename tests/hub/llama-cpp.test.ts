import { readFileSync } from 'node:fs'
import { Tokenizer } from '@huggingface/tokenizers'
import { expect, test } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { llamaCpp, question, runSharedDocument } from '../../src/core.ts'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { questionPrompt } from '../../src/backends/heads/prompts.ts'
import { argmax } from '../../src/kinds/distribution/measure-row.ts'
import { check, collect, failures, opened } from '../support/backends.ts'

const model = await smolLm2Gguf('F16')

test("its tokens are Hugging Face's, inside the model's chat template", async () => {
  const file = await resolveModelFile('hf:HuggingFaceTB/SmolLM2-135M-Instruct/tokenizer.json')
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(file, 'utf8')), {})
  const smol = await opened(llamaCpp({ model }))
  const text = 'Order 4417 : naïve café , 日本語 🙂\n\n  indented'
  expect(smol.tokenize(text)).toEqual(tokenizer.encode(text).ids)
  expect(smol.detokenize(smol.tokenize(text))).toBe(text)

  for (const state of [text, 'ends in a space ', 'ends in a line break\n', { json: [1] }]) {
    const { prefix, suffix, whole } = smol.splitPrompt(state, question.noul('Is it?'))
    expect(prefix.concat(suffix)).toEqual(whole)
    expect(smol.detokenize(whole)).toMatch(/^<\|im_start\|>system\n.*<\|im_end\|>\n<\|im_start\|>assistant\n$/s)
    expect(whole).toEqual(tokenizer.encode(smol.detokenize(whole)).ids)
  }
})

test('it stops at the end of its reply, which is also the top token of forced scoring', async () => {
  const smol = await opened(llamaCpp({ model }))
  const { text, tokens } = await smol.generate({ prompt: 'What is the capital of France?', maxTokens: 40 })
  expect(text).toContain('Paris')
  expect(tokens.length).toBeLessThan(40)

  const counting = smol.tokenize('one, two, three, four,')
  const rows = await collect<Float32Array>(smol.scoreTokens(counting))
  expect(rows.map(({ length }) => length)).toEqual(counting.map(() => 49_152))
  expect(smol.detokenize([argmax(rows.at(-1))])).toBe(' five')
})

test('the support message passes every check on SmolLM2 in F16', async () => {
  const result = await runSharedDocument({ backend: llamaCpp({ model }), scenarios: ['support'] })
  expect(result.checks.filter(({ status }) => status !== 'passed')).toEqual([])
  expect(result.scenarios[0]).toMatchObject({ document_prefills: 1, branch_batches: 1, strict_0_03_gate_passed: true })
  for (const { option_mass } of result.scenarios[0].questions) expect(option_mass).toBeGreaterThan(0.25)
})

test.for(['erase', 'state-file', 'decision-context'])('reuse by %s holds on SmolLM2 in F16', async (reuse) => {
  const backend = llamaCpp({ model, reuse })
  const result = await runSharedDocument({
    backend,
    scenarios: ['mixed'],
    checks: ['agreement', 'reuse', 'interleave'],
  })
  expect(failures(result)).toEqual([])
  expect(result.scenarios[0]).toMatchObject({ document_prefills: 1, strict_0_03_gate_passed: true })
})

test('a split inside a word that is one token is shown', async () => {
  const real = llamaCpp({ model })
  const open = async (context) => {
    const smol: any = await real.open(context)
    const splitPrompt = (state, asked) => {
      const { prefix, suffix } = questionPrompt(state, asked)
      const [text, cut] = [prefix + suffix, prefix.length - 'tion:'.length]
      const [before, after, whole] = [text.slice(0, cut), text.slice(cut), text].map((part) => smol.tokenize(part))
      return { prefix: before, suffix: after, whole }
    }
    return { ...smol, splitPrompt }
  }
  const scenarios = [{ name: 'note', state: 'Please call me back.', questions: { call: question.noul('A call?') } }]
  const result = await runSharedDocument({ backend: { name: 'cut', open }, scenarios, checks: ['split', 'agreement'] })
  expect(check(result, 'spans the split')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('"Question"'),
  })
})
