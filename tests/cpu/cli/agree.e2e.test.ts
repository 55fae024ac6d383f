import { join } from 'node:path'
import { expect, test } from 'vitest'
import { probeModel } from '../../../src/core.ts'
import { bagOfBytes, floats, onnxFile, wordPieces } from '../../support/onnx-models.ts'
import { runCli, scratch } from '../../support/project.ts'

/** It knows "good" and "bad", and takes "fine" for whatever `fine` says. */
function sentiment(fine: number[]) {
  const graph = bagOfBytes()
  const table = floats([6, 2], 0, 0, 0, 0, 0, 0, -9, 9, 9, -9, ...fine)
  return onnxFile(
    { ...graph, weights: { ...graph.weights, table } },
    {
      'tokenizer.json': wordPieces('good', 'bad', 'fine'),
      'config.json': JSON.stringify({ id2label: { 0: 'negative', 1: 'positive' } }),
    },
  )
}

async function agree(fine: number[], sheet: string, ...flags: string[]) {
  const models = ['--reference', await sentiment([-9, 9]), '--candidate', await sentiment(fine)]
  return runCli(['agree', ...models, '--cases', join(scratch({ 'a.csv': sheet }), 'a.csv'), ...flags])
}

test('a gate on a CSV takes one command', async () => {
  const sheet = 'Reviews, May\n;Text;Label\n0;so good;positive\n\n1;bad, really;negative\n2;quite fine;positive\n'
  const sound = await agree([-9, 9], sheet)
  expect(sound.code).toBe(0)
  expect(JSON.parse(sound.stdout)).toMatchObject({ checked: 3, accuracy: { cases: 3, reference: 1, candidate: 1 } })

  const broken = await agree([9, -9], sheet, '--max-accuracy-drop', '0.1')
  expect(broken.code).toBe(1)
  expect(broken.stderr).toMatch(/cases\/2 +positive +negative +"quite fine"/)
})

test('other column names are listed, and take one flag', async () => {
  const sheet = 'review,stars\nso good,1\nbad,0\n'
  expect(await agree([-9, 9], sheet)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Its fields are review, stars.*--columns state=NAME/),
  })
  const { stdout } = await agree([-9, 9], sheet, '--columns', 'state=review,expected=stars')
  expect(JSON.parse(stdout)).toMatchObject({ pass: true, accuracy: { cases: 2, reference: 1 } })
})

test('a skip names the flag that caused it', async () => {
  const { stdout } = await agree([-9, 9], 'text\ngood\nbad\ngood good good good\n', '--length', '4')
  expect(JSON.parse(stdout).skipped).toMatchObject([{ index: 2, reason: expect.stringContaining('(--length 4)') }])
})

test('conversations are approved, and then hold another model', async () => {
  const [probe, unsure] = [await probeModel(), await probeModel({ gain: 0.5 })]
  const body = { messages: [{ role: 'user', content: 'Parcel A17: in Lyon. Parcel A17: ' }], temperature: 1 }
  const folder = scratch({ 'batch.jsonl': JSON.stringify({ custom_id: 'where', url: '/v1/chat/completions', body }) })
  const inputs = ['--task', 'chat', '--cases', join(folder, 'batch.jsonl'), '--max-tokens', '8', '--preset', '8-bit']
  const chat = (model: string, ...flags: string[]) =>
    runCli(['agree', '--reference', join(folder, 'approved.jsonl'), '--candidate', model, ...inputs, ...flags])

  expect((await chat(probe.gguf, '--update')).code).toBe(0)
  expect(JSON.parse((await chat(probe.gguf)).stdout)).toMatchObject({ pass: true, method: 'forced' })
  expect(await chat(unsure.gguf)).toMatchObject({ code: 1, stderr: expect.stringMatching(/mean KL .*cases\/where/s) })
})
