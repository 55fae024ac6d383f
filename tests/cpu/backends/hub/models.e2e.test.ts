import { mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import type { Backend } from '../../../../src/backends/backend.ts'
import { resolveModelFile } from '../../../../src/backends/model-file.ts'
import { compareProvenance, provenanceOf } from '../../../../src/backends/provenance.ts'
import { onnx, python } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { branchingGraph } from '../../../support/branching-graph.ts'
import { floats } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'
import { pythonJson, without } from '../../../support/python.ts'
import { scriptedRepository } from './scripted-hub.ts'

const WITHOUT = without('onnx', 'transformers')
beforeEach(({ skip }) => skip(...WITHOUT))

/** y = x * scale + shift. Each is in a file of its own, and the second is named only inside a node. */
const GRAPH = `import base64, onnx
from onnx import helper as h
def outside(name, location):
    tensor = onnx.TensorProto(name=name, data_type=1, dims=[2], data_location=1)
    tensor.external_data.add(key="location", value=location)
    return tensor
value = lambda name: h.make_tensor_value_info(name, 1, [2])
shift = h.make_node("Constant", [], ["shift"], value=outside("shift", "parts/shift.bin"))
nodes = [shift, h.make_node("Mul", ["x", "scale"], ["scaled"]), h.make_node("Add", ["scaled", "shift"], ["y"])]
graph = h.make_graph(nodes, "graph", [value("x")], [value("y")], [outside("scale", "model.onnx_data")])
result = base64.b64encode(h.make_model(graph, ir_version=8, opset_imports=[h.make_opsetid("", 17)]).SerializeToString()).decode()`

let graph: Buffer | undefined
const bytes = (...values: number[]) => Buffer.from(Float32Array.from(values).buffer)
const files = (shift = 10) => ({
  'onnx/model.onnx': (graph ??= Buffer.from(pythonJson(GRAPH, null), 'base64')),
  'onnx/model.onnx_data': bytes(2, 3),
  'onnx/parts/shift.bin': bytes(shift, 20),
})
const MODEL = 'hf:owner/repo/onnx/model.onnx'

async function outputOf(backend: Backend) {
  const model = await backend.open({ device: { kind: 'cpu' }, signal: new AbortController().signal })
  const { y } = await model.run!({ x: floats([2], 1, 1) })
  await model.close!()
  return Array.from(y.data as Float32Array)
}

test('external data comes with its graph, also from the blobs that Python shares between repositories', async () => {
  const { folder } = await scriptedRepository(files())
  expect(await outputOf(onnx({ model: MODEL }))).toEqual([12, 23])

  for (const [at, name] of Object.keys(files()).entries()) {
    const blob = realpathSync(await resolveModelFile(`hf:owner/repo/${name}`))
    const shared = join(folder, '..', 'blobs', `0${at}`)
    mkdirSync(shared, { recursive: true })
    renameSync(blob, join(shared, 'xet'))
    symlinkSync(join(shared, 'xet'), blob)
  }
  vi.stubEnv('HF_HUB_OFFLINE', '1')
  expect(await outputOf(onnx({ model: MODEL }))).toEqual([12, 23])
  expect(readdirSync(folder).sort()).toEqual(['blobs', 'refs', 'snapshots'])
})

test('external data loads from within a branch, where the runtime follows no link', async () => {
  await scriptedRepository({ 'onnx/model.onnx': branchingGraph('scale.bin'), 'onnx/scale.bin': bytes(2, 3) })
  expect(await outputOf(onnx({ model: MODEL }))).toEqual([2, 3])
})

test('external data that the repository lacks is named', async () => {
  await scriptedRepository({ ...files(), 'onnx/parts/shift.bin': '' })
  await expect(opened(onnx({ model: MODEL }))).rejects.toThrow('hf:owner/repo/onnx/parts/shift.bin: HTTP 404')
})

test('other weights under the same graph are another model, on the hub and on disk', async () => {
  const { push, folder } = await scriptedRepository(files())
  async function changes(first: Backend, second: () => Backend) {
    const of = async (backend: Backend) => (await outputOf(backend), provenanceOf(await backend.identity!()))
    return compareProvenance(await of(first), await of(second())).changed
  }
  const onDisk = (shift: number) => onnx({ model: join(scratch(files(shift)), 'onnx', 'model.onnx') })
  const onHub = (shift: number) => {
    writeFileSync(join(folder, 'refs', 'main'), push(files(shift)))
    return onnx({ model: MODEL })
  }
  expect(await changes(onnx({ model: MODEL }), () => onHub(10))).toEqual([])
  expect(await changes(onnx({ model: MODEL }), () => onHub(11))).toEqual([expect.stringContaining('shift.bin')])
  expect(await changes(onDisk(10), () => onDisk(10))).toEqual([])
  expect(await changes(onDisk(10), () => onDisk(11))).toEqual([expect.stringContaining('shift.bin')])
})

test('PyTorch takes the commit that the cache holds, and does not move it', async () => {
  const { push, folder } = await scriptedRepository({ model: 'main' })
  const config = (model_type: string) => ({ model: 'x', 'config.json': JSON.stringify({ model_type }) })
  const commit = push(config('as-first-fetched'), 'refs/convert/new')
  await resolveModelFile('hf:owner/repo@refs/convert/new/model')
  push(config('as-pushed-since'), 'refs/convert/new')
  await expect(opened(python.transformers({ model: 'hf:owner/repo@refs/convert/new' }))).rejects.toThrow(
    'as-first-fetched',
  )
  expect(readFileSync(join(folder, 'refs', 'refs', 'convert', 'new'), 'utf8')).toBe(commit)
})

test('PyTorch does not take the old commit of a pull request', async () => {
  const { push } = await scriptedRepository({ model: 'main' })
  push({ 'config.json': '{}' }, 'refs/pr/1')
  await resolveModelFile('hf:owner/repo@refs/pr/1/config.json')
  push({ 'config.json': '{ }' }, 'refs/pr/1')
  await expect(opened(python.transformers({ model: 'hf:owner/repo@refs/pr/1' }))).rejects.toThrow('has moved to')
})
