import { join } from 'node:path'
import { expect, test } from 'vitest'
import { approved, onnx, runBackendAgreement } from '../../src/core.ts'
import { failures } from '../support/backends.ts'
import { scratch } from '../support/project.ts'
import { withZeroed } from '../support/zeroed-weight.ts'

const tokenizer = 'hf:Xenova/all-MiniLM-L6-v2'
const MODEL = `${tokenizer}/onnx/model.onnx`
const cases = [
  'My card was charged twice.',
  'The app crashes on start.',
  'Where is my parcel?',
  'I forgot my password.',
]

test.for([
  { task: 'embed', cases, queries: ['a double payment', 'cannot sign in'], k: 2 },
  { task: 'run', count: 2, limits: { preset: 'port' } },
] as const)("MiniLM's approved answers to $task hold for other settings, and not for a lost weight", async (inputs) => {
  const path = join(scratch(), 'minilm.jsonl')
  const gate = (options: object, update = false) =>
    runBackendAgreement({
      reference: approved(path, { update }),
      candidate: onnx({ model: MODEL, tokenizer, threads: 1, ...options }),
      ...inputs,
    })
  expect(failures(await gate({}, true))).toEqual([])

  const sound = await gate({ sessionOptions: { graphOptimizationLevel: 'disabled' } })
  expect([sound.pass, sound.notes.join()]).toEqual([true, expect.stringContaining('sessionOptions was unset')])

  const damaged = await gate({ model: await withZeroed(MODEL, 'encoder.layer.2.output.LayerNorm.weight') })
  expect(failures(damaged)[0]!.message).toMatch(/Since the approval, the file was hf:.*, and is now model.onnx/)
})
