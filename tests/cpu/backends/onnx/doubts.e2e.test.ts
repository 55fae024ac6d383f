import { expect } from 'vitest'
import { onnx, runBackendAgreement, test } from '../../../../src/index.ts'
import { bagOfBytes, onnxFile, wordPieces } from '../../../support/onnx-models.ts'

const ONE_FILE = expect.stringContaining('both sides run one model file')

const folderWith = (files: object, graph = bagOfBytes()) =>
  onnxFile(graph, {
    'tokenizer.json': wordPieces('a', 'b'),
    ...Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])),
  })
const gate = async (candidate: string, options = {}) =>
  runBackendAgreement({
    reference: onnx({ model: await folderWith({}) }),
    candidate: onnx({ model: candidate, ...options }),
    cases: ['a', 'b a b'],
  })

test('a graph that ignores its mask is noted, and is red once it is padded', async () => {
  const model = await folderWith({}, { ...bagOfBytes(), nodes: unmasked() })
  expect(await gate(model)).toMatchObject({
    pass: true,
    notes: [expect.stringMatching(/^the candidate: its output does not depend on its attention_mask/)],
  })
  expect((await gate(model, { padTo: 32 })).pass).toBe(false)
  expect(await gate(await folderWith({}), { padTo: 32 })).toMatchObject({ pass: true, notes: [ONE_FILE] })
})

function unmasked() {
  const [lookUp] = bagOfBytes().nodes
  return [
    lookUp,
    { op: 'ReduceMean', inputs: ['vectors'], outputs: ['logits'], attributes: { axes: [1], keepdims: 0 } },
  ]
}

test.for([true, false])(
  'do_lower_case %s is a change of model, and is noted where tokenizer.json differs',
  async (does) => {
    const { notes, blockers } = await gate(await folderWith({ 'tokenizer_config.json': { do_lower_case: does } }))
    expect(blockers).toBeUndefined()
    expect(notes).toEqual(does ? [ONE_FILE] : [expect.stringContaining('has do_lower_case false'), ONE_FILE])
  },
)

test("a reranker's activation that is not in its graph is noted", async ({ model }) => {
  const notes = async (activation_fn: string) => {
    const files = { 'config.json': { sentence_transformers: { activation_fn } } }
    return (await model(onnx({ model: await folderWith(files, bagOfBytes({ classes: 1 })) }))).abilityNotes?.rank
  }
  expect(await notes('torch.nn.modules.activation.Sigmoid')).toContain('before the Sigmoid')
  expect(await notes('torch.nn.modules.linear.Identity')).toBeUndefined()
})
