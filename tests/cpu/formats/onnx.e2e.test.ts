import {
  appendFileSync,
  closeSync,
  openSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { installedSchema } from '../../../scripts/onnx-schema.ts'
import { seededRandom } from '../../../src/base/random.ts'
import { GateInputError } from '../../../src/core.ts'
import { fieldHeader, onnxCodec } from '../../../src/formats/onnx/codec.ts'
import { readOnnx } from '../../../src/formats/onnx/read.ts'
import { MESSAGES } from '../../../src/formats/onnx/schema.ts'
import { EXTERNAL, readRawValues, readValues, withRawValues } from '../../../src/formats/onnx/tensors.ts'
import { writeOnnx } from '../../../src/formats/onnx/write-model.ts'
import { encodeOnnx } from '../../../src/formats/onnx/write.ts'
import { floats, rowGraph } from '../../support/onnx-models.ts'
import { scratch } from '../../support/project.ts'
import { PYTHON, pythonJson, without } from '../../support/python.ts'
import { convNet, editModel, networkFile } from '../../support/small-networks.ts'

const lacking = without('onnx')

test("the generated schema agrees with the onnx package's in every field that it has", ({ skip }) => {
  skip(...lacking)
  expect(installedSchema(PYTHON).messages).toMatchObject(MESSAGES)
})

const WRITE = `import numpy, onnx
from onnx import helper as h, numpy_helper as n
values = numpy.arange(600) - 300
value = lambda name: h.make_tensor_value_info(name, 1, [600])
branch = h.make_graph([h.make_node("Mul", ["x", "inner"], ["z"])], "branch", [], [value("z")], [n.from_array(values.astype("f"), "inner")])
weights = [n.from_array(values.astype("f"), "raw")] + [h.make_tensor(f"type{t}", t, [600], values) for t in (1, 5, 6, 7, 10, 11)]
nodes = [h.make_node("Constant", [], ["c"], value=n.from_array(values, "constant")), h.make_node("If", ["c"], ["y"], then_branch=branch, else_branch=branch, most=2**63 - 1)]
model = h.make_model(h.make_graph(nodes, "graph", [value("x")], [value("y")], weights), doc_string="é")
# Field 999, which no release has.
for message in (model, model.graph, model.graph.node[1], model.graph.initializer[0], model.graph.node[1].attribute[0].g.initializer[0]):
    message.MergeFromString(b"\\xba\\x3e\\x05later")
onnx.save(model, given + "/inside.onnx")
onnx.save(model, given + "/outside.onnx", save_as_external_data=True, location="weights.bin", convert_attribute=True)
result = None`

const COMPARE = `import onnx
def loaded(name):
    model = onnx.load(f"{given}/{name}.onnx")
    for tensor in onnx.external_data_helper._get_all_tensors(model):
        tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))
    return model
result = [loaded(name) == loaded("inside") for name in ("inside-again", "outside-again", "inside-apart", "outside-apart")]`

test('what Python wrote is read, and written back with its unknown fields, subgraphs and external data', async ({
  skip,
}) => {
  skip(...lacking)
  const folder = scratch()
  pythonJson(WRITE, folder)
  const at = (name: string) => join(folder, `${name}.onnx`)
  for (const name of ['inside', 'outside']) {
    const { model } = await readOnnx(at(name))
    for (const tensor of model.graph.initializer)
      expect(Array.from((await readValues(tensor)).data as Float32Array, Number).slice(298, 302), tensor.name).toEqual([
        -2, -1, 0, 1,
      ])
    await writeOnnx(at(`${name}-again`), model)
    await writeOnnx(at(`${name}-apart`), model, { external: true })
    for (const copy of ['again', 'apart'])
      expect(readFileSync(at(`${name}-${copy}`), 'latin1').match(/later/g)).toHaveLength(5)
  }
  expect(readFileSync(at('inside-again')).equals(readFileSync(at('inside')))).toBe(true)
  expect(pythonJson(COMPARE, folder)).toEqual([true, true, true, true])
})

test('a model of over 2 GiB is read without its weights, and written with external data', async () => {
  const length = 2 ** 31 + 4096
  const path = join(scratch(), 'large.onnx')
  const codec = await onnxCodec()
  const { graph, ...rest } = codec.decode(
    'ModelProto',
    await encodeOnnx(rowGraph([{ op: 'Neg', inputs: ['x'], outputs: ['y'] }])),
  )
  const inField = (id: number, start: Uint8Array) => Buffer.concat([fieldHeader(id, start.length + length), start])
  const tensor = Buffer.concat([
    codec.encode('TensorProto', { name: 'large', dataType: 1, dims: [length / 4] }),
    fieldHeader(9, length),
  ])
  const start = Buffer.concat([
    codec.encode('ModelProto', rest),
    inField(7, Buffer.concat([codec.encode('GraphProto', graph!), inField(5, tensor)])),
  ])
  writeFileSync(path, start)
  truncateSync(path, start.length + length - 4)
  appendFileSync(path, 'last')

  const { model, bytes } = await readOnnx(path)
  expect(bytes).toBe(statSync(path).size)
  const copy = `${path}.copy.onnx`
  expect((await writeOnnx(copy, model)).files).toEqual([copy, `${copy}.data`])
  expect(statSync(copy).size).toBeLessThan(1000)
  const [again] = (await readOnnx(copy)).model.graph.initializer
  expect(Buffer.from(await readRawValues(again, { start: length - 6 })).toString()).toBe('\0\0last')
})

test('a file that cannot be read is refused by cause', async () => {
  const whole = readFileSync(await networkFile(convNet()))
  const external = async (entries: Record<string, string>, beside = {}) =>
    editModel(await networkFile(rowGraph([], { w: floats([2], 1, 2) }), beside), ({ graph }) => {
      const externalData = Object.entries(entries).map(([key, value]) => ({ key, value }))
      graph.initializer = [{ ...withRawValues(graph.initializer[0], undefined), dataLocation: EXTERNAL, externalData }]
    })
  const holding = (bytes: string | Uint8Array) => join(scratch({ 'model.onnx': bytes }), 'model.onnx')
  for (const [path, cause] of [
    [join(scratch(), 'absent.onnx'), 'no such file'],
    [scratch(), 'folder'],
    [holding(''), /empty|no graph/],
    [holding('version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n'), 'LFS'],
    [holding('GGUF\x03\0\0\0'), 'a GGUF file'],
    [holding('\x14\0\0\0ORTM'), '.ort format'],
    [holding('plain words'), 'not an ONNX model'],
    [holding(whole.subarray(0, 5000)), 'cut short'],
    [await external({}), 'names no file'],
    [await external({ location: 'gone.bin' }), 'there is no such file'],
    [await external({ location: '../w.bin' }), "outside the model's folder"],
    [await external({ location: 'w.bin' }, { 'w.bin': '1234' }), 'cut short at 4'],
    [await external({ location: 'w.bin', offset: '-1' }, { 'w.bin': '12345678' }), 'no count of bytes'],
  ] as const) {
    const error: unknown = await readOnnx(path).catch((thrown: unknown) => thrown)
    expect(error, String(cause)).toBeInstanceOf(GateInputError)
    expect((error as Error).message).toMatch(cause)
  }
})

test('a damaged byte gives a model or a refusal, and no other error', async () => {
  const path = await networkFile(convNet())
  const [whole, random, file] = [readFileSync(path), seededRandom('damage'), openSync(path, 'r+')]
  let refusals = 0
  for (let round = 0; round < 200; round++) {
    const at = random.below(1500)
    writeSync(file, Uint8Array.of(random.below(256)), 0, 1, at)
    await readOnnx(path).catch((error: unknown) => (refusals++, expect(error).toBeInstanceOf(GateInputError)))
    writeSync(file, whole, at, 1, at)
  }
  closeSync(file)
  expect(refusals).toBeGreaterThan(10)
})
