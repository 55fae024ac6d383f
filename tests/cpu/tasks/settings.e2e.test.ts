// Conversions that keep every weight, and change what users get.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { GGUF_METADATA, ggufTensors } from '../../../src/backends/probe/gguf.ts'
import { probeWeights } from '../../../src/backends/probe/weights.ts'
import { llamaCpp, probeModel, runBackendAgreement } from '../../../src/core.ts'
import { type GgufEntry, writeGguf } from '../../../src/formats/gguf/write.ts'
import { check, failedChecks } from '../../support/backends.ts'
import { runCli, scratch } from '../../support/project.ts'

const probe = await probeModel()
const tensors = ggufTensors(probeWeights(2.5))
const template = GGUF_METADATA['tokenizer.chat_template'][1] as string

async function converted(key: string, entry: GgufEntry) {
  const path = join(scratch(), 'model.gguf')
  await writeGguf(path, { ...GGUF_METADATA, [key]: entry }, tensors)
  return path
}

const gate = (model: string) =>
  runBackendAgreement({
    reference: llamaCpp({ model: probe.gguf, threads: 1, contextSize: 32 }),
    candidate: llamaCpp({ model, threads: 1, contextSize: 32 }),
    texts: ['We paid twice.'],
    limits: { preset: '8-bit' },
  })

test.for<[string, GgufEntry, string]>([
  ['tokenizer.ggml.add_bos_token', ['bool', true], 'puts the BOS "<|probe_begin|>" (#1) before a text'],
  ['tokenizer.ggml.bos_token_id', ['u32', 0], 'has "<|probe_unknown|>" (#0) as its BOS'],
  ['tokenizer.ggml.eos_token_id', ['u32', 49], 'has "." (#49) as its EOS, and the reference "<|probe_end|>" (#2)'],
  ['tokenizer.ggml.eot_token_id', ['u32', 49], 'ends a reply at "." (#49), where the reference goes on'],
  ['tokenizer.chat_template', ['string', `${template}model:`], 'candidate  "Where is parcel A17?▸model:"'],
  ['tokenizer.chat_template', ['string', '{% if'], 'candidate  throws: llamaCpp: the chat template does not render'],
])('another %s is red, and is named: %#', async ([key, entry, cause]) => {
  const result = await gate(await converted(key, entry))
  expect(failedChecks(result)).toEqual(['reads the same tokens'])
  expect(check(result, 'reads the same tokens').message).toContain(cause)
  expect(check(result, 'reads the same tokens').message).toContain(key.split('.').at(-1))
})

test('a template that differs only in its source is the same', async () => {
  const rewritten = `{# Tidied. #}${template.replaceAll(/\bmessage\b/g, 'turn')}`
  const result = await gate(await converted('tokenizer.chat_template', ['string', rewritten]))
  expect(result.pass).toBe(true)
  expect(result.notes.join()).not.toContain('not compared')
})

test('the command accepts a change with a flag', async () => {
  const candidate = await converted('tokenizer.ggml.add_bos_token', ['bool', true])
  const texts = join(scratch({ 'a.txt': 'We paid.' }), 'a.txt')
  const flags = ['--reference', probe.onnx, '--candidate', candidate, '--texts', texts, '--preset', '8-bit']
  const [red, green] = [await runCli(['agree', ...flags]), await runCli(['agree', ...flags, '--accept-changes', 'bos'])]
  expect(red).toMatchObject({ code: 1, stderr: expect.stringContaining('(--accept-changes bos)') })
  expect(green).toMatchObject({ code: 0, stdout: expect.stringContaining('acceptChanges accepted') })
})
