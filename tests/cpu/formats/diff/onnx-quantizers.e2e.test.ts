import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { diffModels } from '../../../../src/core.ts'
import { branchingGraph } from '../../../support/branching-graph.ts'
import { ROOT, run, scratch } from '../../../support/project.ts'
import { PYTHON, without } from '../../../support/python.ts'

const SAID = { scaled: /scaled by 1\.05$/, zeroed: /zeroed$/, transposed: /transposed$/, shuffled: /shuffled/ }

test("ONNX Runtime's quantizers make no difference, and hide no fault in a weight", async ({ skip }) => {
  skip(...without('onnx', 'onnxruntime', 'onnx_ir'))
  const folder = scratch()
  expect(await run(PYTHON, [join(ROOT, 'tests', 'support', 'quantize_onnx.py'), folder])).toMatchObject({ code: 0 })
  const files = readdirSync(folder).filter((name) => name.endsWith('.onnx'))
  expect(files).toHaveLength(5 * 14)

  for (const file of files) {
    const result = await diffModels({ reference: join(folder, 'sound.onnx'), candidate: join(folder, file) })
    const said = SAID[/^[a-z]+/.exec(file)![0]]
    const fault = said && { where: 'second of /8/MatMul', node: '/8/MatMul', candidate: expect.stringMatching(said) }
    expect.soft(result, file).toMatchObject({ differences: fault ? [fault] : [], weights: { compared: 10 } })
    expect.soft(result.notes.join().includes('calibrated ranges of activations'), file).toBe(/-q(dq|op)/.test(file))
    expect.soft(result.notes.join(), file).not.toMatch(/could not be traced|when it runs/)
  }
  const across = { reference: join(folder, 'sound-int8.onnx'), candidate: join(folder, 'sound-q4.onnx') }
  expect((await diffModels(across)).differences).toEqual([])
})

test("a subgraph's weights are compared, also as external data", async ({ skip }) => {
  skip(...without('onnx'))
  const [reference, outside] = [scratch({ 'model.onnx': branchingGraph() }), branchingGraph('scale.bin')]
  const diff = (files: object) => diffModels({ reference, candidate: scratch({ 'model.onnx': outside, ...files }) })
  const scale = (...values: number[]) => ({ 'scale.bin': new Uint8Array(Float32Array.from(values).buffer) })
  expect(await diff(scale(2, 3))).toMatchObject({ differences: [], weights: { compared: 2 } })
  expect((await diff(scale(2, 4))).differences).toMatchObject(
    ['else', 'then'].map((name) => ({ where: `${name}_scale of ${name}`, reference: '[2, 3]', candidate: '[2, 4]' })),
  )
  await expect(diff({})).rejects.toThrow(/scale\.bin, and there is no such file/)
})
