import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compareTensors, onnx, readTensors, recorded, runBackendAgreement } from '../../src/core.ts'
import { opened } from '../support/backends.ts'
import { ROOT, run, scratch } from '../support/project.ts'
import { PYTHON, without } from '../support/python.ts'

const fp32 = onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx' })
const int8 = onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx' })

test("MiniLM's export is close to what PyTorch saved, and its int8 version is not", async ({ skip }) => {
  skip(...without('torch', 'transformers'))
  const script = `import sys, numpy, torch, transformers
model = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
ids = torch.tensor([[101, 2026, 4003, 2001, 5338, 3807, 1012, 102]])
feeds = dict(input_ids=ids, attention_mask=torch.ones_like(ids), token_type_ids=torch.zeros_like(ids))
with torch.no_grad(): numpy.savez(sys.argv[1], **feeds, last_hidden_state=model(**feeds).last_hidden_state)`
  const path = join(scratch(), 'reference.npz')
  expect(await run(PYTHON, ['-c', script, path])).toMatchObject({ code: 0 })
  const { last_hidden_state, ...feeds } = await readTensors(path)

  expect(await (await opened(fp32)).run(feeds)).toBeCloseToTensor({ last_hidden_state }, { atol: 1e-4 })
  const quantized = await (await opened(int8)).run(feeds)
  expect(compareTensors(quantized, { last_hidden_state }, { atol: 1e-4 }).message).toMatch(/is the first to diverge/)
  expect(quantized).toBeCloseToTensor({ last_hidden_state }, { atol: false, minCosine: 0.95 })
})

test('a recording of MiniLM judges int8 as the live model does', async () => {
  const path = join(scratch(), 'fp32.jsonl')
  const gate = (reference) =>
    runBackendAgreement({ reference, candidate: int8, cases: join(ROOT, 'examples/hub/cases.jsonl') })
  const { checked, choice_agreement, max_probability_error } = await gate(fp32)
  expect(max_probability_error).toBeGreaterThan(0.02)
  for (const mode of ['record', 'replay'] as const) {
    expect(await gate(recorded(fp32, path, { mode }))).toMatchObject({
      pass: false,
      checked,
      choice_agreement,
      max_probability_error,
    })
  }
})
