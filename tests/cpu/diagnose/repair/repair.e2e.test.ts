import { existsSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import {
  defineBackend,
  diffModels,
  explainDisagreement,
  repairModel,
  runBackendAgreement,
} from '../../../../src/core.ts'
import { readOnnx } from '../../../../src/formats/onnx/read.ts'
import { ATTRIBUTE_TYPES, type GraphProto } from '../../../../src/formats/onnx/schema.ts'
import type { OnnxGraph, OnnxNode } from '../../../../src/formats/onnx/write.ts'
import { floats, rowGraph } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'
import {
  convNet,
  editModel,
  encoder,
  networkFile,
  onFile,
  sentences,
  withWeight,
} from '../../../support/small-networks.ts'

const RUN = { task: 'run', limits: { atol: 1e-3 } } as const
const node = (op: string, inputs: string[], output: string, attributes = {}): OnnxNode => ({
  op,
  inputs,
  outputs: [output],
  attributes,
})
const scaled = (graph: OnnxGraph, name: string, factor: number) => withWeight(graph, name, (value) => value * factor)

/** Small changes stand for quantization here, and `diff` would have them restored. */
const searchOnly: typeof repairModel = (options) => repairModel({ ...options, keepDifferences: true })

async function pairOf(
  reference = convNet(),
  candidate = scaled(scaled(convNet(), 'block0/first.weight', 2), 'stem.bias', 1.00001),
) {
  const files = { reference: await networkFile(reference), candidate: await networkFile(candidate) }
  const out = join(scratch(), 'new', 'repaired.onnx')
  return { files, out, sides: { reference: onFile(files.reference), candidate: onFile(files.candidate) } }
}

test('it restores what is needed and no more, and is judged on cases that it did not search', async () => {
  const { sides, out } = await pairOf()
  const result = await searchOnly({ ...RUN, ...sides, out })
  expect(result).toMatchObject({
    pass: true,
    out,
    restored: ['Conv:block0/first'],
    bytes: statSync(out).size,
    nearReference: false,
  })
  expect(result).toMatchObject({ heldOut: { pass: true, checked: 4 }, gate: { pass: true, checked: 8 } })
  expect(result.heldOut.cases.map(({ suite, index }) => `${suite}/${index}`).sort()).toEqual(
    result.cases.heldOut.toSorted(),
  )
  expect(new Set([...result.cases.search, ...result.cases.heldOut]).size).toBe(8)
  expect(Object.values(result.sizes).every(({ bytes, ms }) => bytes > 10_000 && ms! > 0)).toBe(true)
  expect(result.recipe.values).toEqual([])
  expect(result.notes.join()).toMatch(/only 4 cases could be held out.*otherwise than by quantization/)
  expect(readdirSync(dirname(out))).toEqual(['repaired.onnx'])
  expect((await runBackendAgreement({ ...RUN, ...sides, candidate: onFile(out) })).pass).toBe(true)
})

test('a candidate that passes is copied as it is', async () => {
  const { sides, out, files } = await pairOf(convNet(), scaled(convNet(), 'stem.bias', 1.00001))
  expect(await searchOnly({ ...RUN, ...sides, out })).toMatchObject({ pass: true, restored: [], evaluations: 3 })
  expect(readFileSync(out).equals(readFileSync(files.candidate))).toBe(true)
})

/** Each of its inputs goes through a weight of its own, so a case that is 0 there never sees that weight. */
const channels = (...weights: number[]): OnnxGraph => ({
  inputs: [{ name: 'x', type: 'float32', dims: [weights.length] }],
  outputs: [{ name: 'y', type: 'float32', dims: [weights.length] }],
  weights: Object.fromEntries(
    weights.map((weight, at) => [
      `w${at}`,
      floats([weights.length], ...weights.map((_, own) => (own === at ? weight : 0))),
    ]),
  ),
  nodes: [
    ...weights.map((_, at) => node('Mul', ['x', `w${at}`], `c${at}`)),
    node(
      'Sum',
      weights.map((_, at) => `c${at}`),
      'y',
    ),
  ],
})

test.for([9, 1])('a fault that no case reaches is restored, or named, beside a weight of %d', async (first) => {
  const { sides, out, files } = await pairOf(channels(1, 1), channels(first, 7))
  const gate = { ...RUN, ...sides, out, cases: [1, 2, 3, 4].map((one) => ({ x: [one, 0] })) }
  const mended = await repairModel(gate)
  expect(mended).toMatchObject({ pass: true, differences: [], restored: expect.arrayContaining(['Mul:c1']) })
  expect(mended.message).toMatch(/the search did not need them: Mul:c1/)
  expect((await diffModels({ reference: files.reference, candidate: out })).differences).toEqual([])

  const kept = await searchOnly(gate)
  expect(kept.differences).toEqual((await diffModels({ reference: files.reference, candidate: out })).differences)
  expect(kept.message).toMatch(/^.*\nBut it still has 1 difference.*\n +w1 of Mul:c1/)
  expect(kept.notes[0]).toMatch(/still differ beyond quantization: w1/)
})

test('a fault that is dear to restore, and a setting, are left and named', async () => {
  const whole = rowGraph(
    [node('Mul', ['x', 'w'], 'a'), node('Gather', ['table', 'at'], 'b'), node('Add', ['a', 'b'], 'y')],
    {
      w: floats([2], 1, 2),
      table: floats([500], ...Array.from({ length: 500 }, (_, at) => at)),
      at: { data: BigInt64Array.of(1n), dims: [1] },
    },
  )
  const cut = { ...whole, weights: { ...whole.weights, table: floats([2], 0, 1) } }
  const result = await repairModel({
    ...RUN,
    reference: onFile(await networkFile(whole, { 'config.json': '{ "eos_token_id": 2 }' })),
    candidate: onFile(await networkFile(cut, { 'config.json': '{ "eos_token_id": 3 }' })),
    out: join(scratch(), 'out.onnx'),
  })
  expect(result).toMatchObject({ pass: true, restored: [] })
  expect(result.message).toMatch(/But it still has 2 differences.*\n +table.*\n.*eos_token_id: 2 → 3/)
})

test('a fault that only the held-out cases show is never passed', async () => {
  const { sides, out } = await pairOf(channels(1, 1, 1, 1), channels(9, 1.0001, 1.00001, 5))
  const cases = [
    [1, 1, 1, 0],
    [0, 0, 0, 1],
    [0, 2, 0, 0],
    [0, 1, 1, 0],
  ].map((x) => ({ x }))
  const result = await searchOnly({ ...RUN, ...sides, cases, out })
  expect(result).toMatchObject({ pass: false, out: null, heldOut: { pass: false }, gate: null })
  expect(result.message).toMatch(/^No mix was found to pass, and nothing was written[^]*Give more cases/)
  expect(readdirSync(dirname(out))).toEqual([])
})

test('a second, larger mix is judged when the first does not carry over, and that is said', async () => {
  const { sides, out } = await pairOf(channels(1, 1), channels(9, 1.0005))
  const cases = [
    [1, 1],
    [0, 10],
    [0, 1],
    [0, 0.5],
  ].map((x) => ({ x }))
  const result = await searchOnly({ ...RUN, ...sides, cases, out })
  expect(result).toMatchObject({ pass: true, restored: ['Mul:c0', 'Mul:c1'] })
  expect(result.notes[0]).toContain('their second use')
})

test('the margin keeps room under the limit', async () => {
  const { sides, out } = await pairOf(channels(1, 1), channels(9, 1.0009))
  const gate = { ...RUN, ...sides, out, cases: [1, 2, 3, 4].map((first) => ({ x: [first, 1] })) }
  expect((await searchOnly(gate)).restored).toEqual(['Mul:c0', 'Mul:c1'])
  expect((await searchOnly({ ...gate, margin: 0 })).restored).toEqual(['Mul:c0'])
})

test('copies of a case stay on one side, and one case is too few', async () => {
  const { sides, out } = await pairOf(channels(1, 1), channels(9, 1))
  const cases = [1, 1, 1, 2].map((first) => ({ x: [first, 1] }))
  const { search, heldOut } = (await repairModel({ ...RUN, ...sides, cases, out })).cases
  expect([search.length, heldOut.length]).toEqual([1, 3])
  await expect(repairModel({ ...RUN, ...sides, cases: cases.slice(0, 3), out })).rejects.toThrow('has 1 distinct case')
})

test('a cause outside the file is not passed, and an older file is left and named', async () => {
  const graph = encoder({ classes: 0 })
  const { sides, files } = await pairOf(graph, scaled(graph, 'layer0/up.weight', 2))
  const out = join(scratch({ 'old.onnx': 'old' }), 'old.onnx')
  const candidate = onFile(files.candidate, { pooling: 'cls' })
  const result = await repairModel({ ...sides, candidate, task: 'embed', cases: sentences(6), out })
  expect(result).toMatchObject({ pass: false, evaluations: 3 })
  expect(result.message).toMatch(/the cause lies elsewhere[^]*old\.onnx is from before this run/)
  expect(readFileSync(out, 'utf8')).toBe('old')
})

test('a mix that agrees and is too slow is not passed', async () => {
  const { sides, out } = await pairOf()
  const result = await repairModel({ ...RUN, ...sides, out, maxLatencyRatio: 1e-4, latencyBudget: 300 })
  expect(result).toMatchObject({
    pass: false,
    heldOut: { pass: true },
    gate: { pass: false },
    message: expect.stringContaining('too slow'),
  })
  expect(existsSync(out)).toBe(false)
})

test.for([
  ['embed', encoder({ classes: 0 }), { cases: sentences(12), queries: ['late', 'card', 'box', 'why'], k: 2 }],
  ['rank', encoder({ classes: 1 }), { cases: sentences(4).map((query) => ({ query, documents: sentences(4) })) }],
  ['classify', encoder(), { cases: sentences(8), options: ['a', 'b', 'c'] }],
] as const)('%s: a candidate that gives NaN is repaired', async ([task, graph, gate]) => {
  const { sides, out } = await pairOf(graph, scaled(scaled(graph, 'layer1/up.weight', NaN), 'words.weight', 1.000001))
  expect(await searchOnly({ task, ...gate, ...sides, out })).toMatchObject({
    pass: true,
    restored: ['MatMul:layer1/up'],
  })
})

test('it keeps to a small budget, and draws a bar on a terminal', async () => {
  const names = Object.keys(convNet().weights!)
  const { sides, out } = await pairOf(
    convNet(),
    names.reduce((graph, name) => scaled(graph, name, 1.1), convNet()),
  )
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  const { isTTY } = process.stderr
  process.stderr.isTTY = true
  const result = await repairModel({ ...RUN, ...sides, out, budget: 10 }).finally(() => (process.stderr.isTTY = isTTY))
  const drawn = write.mock.calls.map(([text]) => String(text))
  write.mockRestore()
  expect(result.pass).toBe(true)
  expect(result.evaluations).toBeLessThanOrEqual(10)
  expect(drawn).toHaveLength(result.evaluations + 1)
  expect(drawn[5]).toContain('[##########..........] 5 of at most 10 evaluations')
  expect(result.notes.join()).toContain('tried in groups')
})

test('it never writes over an input, under any name', async () => {
  const { sides, files } = await pairOf()
  const folder = dirname(files.candidate)
  await editModel(files.candidate, () => {}, { external: true })
  const at = (name: string) => join(folder, name)
  symlinkSync(files.reference, at('soft.onnx'))
  linkSync(files.reference, at('hard.onnx'))
  symlinkSync(folder, at('folder'), 'junction')
  symlinkSync(at('model.onnx.data'), at('data.onnx'))
  symlinkSync(at('model.onnx.data'), at('other.onnx.data'))
  const contents = () =>
    [files.reference, files.candidate, at('model.onnx.data')].map((path) => readFileSync(path, 'hex'))
  const before = contents()
  for (const out of [
    files.reference,
    files.candidate,
    ...['soft.onnx', 'hard.onnx', 'folder/model.onnx', 'data.onnx', 'other.onnx'].map(at),
  ])
    await expect(repairModel({ ...RUN, ...sides, out }), out).rejects.toThrow('which is one of its inputs')
  expect(contents()).toEqual(before)
})

test('external data stays external, and the two files can be moved together', async () => {
  const { sides, files, out } = await pairOf()
  for (const path of Object.values(files)) await editModel(path, () => {}, { external: true })
  const result = await repairModel({ ...RUN, ...sides, out })
  expect(await readOnnx(out)).toMatchObject({ dataFiles: [`${out}.data`], bytes: result.bytes })
  for (const path of Object.values(files)) writeFileSync(`${path}.data`, '')
  expect(
    (await runBackendAgreement({ ...RUN, reference: onFile(await networkFile(convNet())), candidate: onFile(out) }))
      .pass,
  ).toBe(true)
})

test('a branch that reads outer values and weights is explained and restored whole', async () => {
  async function branching(scale: number) {
    const graph = rowGraph(
      [
        node('Tanh', ['x'], 'bent'),
        node('ReduceMax', ['x'], 'most', { keepdims: 0 }),
        node('Cast', ['most'], 'any', { to: 9 }),
        node('Mul', ['bent', 'scale'], 'inner'),
        node('If', ['any'], 'chosen'),
        node('Neg', ['chosen'], 'y'),
      ],
      { scale: floats([2], scale, 3) },
    )
    return editModel(await networkFile(graph), ({ graph: main }) => {
      const g: GraphProto = {
        ...main,
        node: main.node.splice(3, 1),
        input: [],
        initializer: [],
        output: [{ ...main.output[0], name: 'inner' }],
      }
      main.node[3].attribute = ['then_branch', 'else_branch'].map((name) => ({
        ...main.node[2].attribute[0],
        name,
        i: undefined,
        g,
        type: ATTRIBUTE_TYPES.GRAPH,
      }))
    })
  }
  const gate = { ...RUN, reference: onFile(await branching(2)), candidate: onFile(await branching(4)) }
  const [cause] = (await explainDisagreement(gate)).causes
  expect(cause).toMatchObject({
    node: 'If:chosen',
    share: expect.closeTo(1, 2),
    evidence: expect.stringContaining('subgraphs'),
  })
  expect(await repairModel({ ...gate, out: join(scratch(), 'out.onnx') })).toMatchObject({
    pass: true,
    restored: ['If:chosen'],
  })
})

test('a candidate of a later opset keeps the nodes that the reference spells in the earlier way', async () => {
  const graph = (scale: number, later: boolean) => ({
    ...rowGraph(
      [
        later ? node('ReduceMean', ['x', 'axes'], 'mean') : node('ReduceMean', ['x'], 'mean', { axes: [1] }),
        node('Mul', ['mean', 'scale'], 'y'),
      ],
      { scale: floats([2], scale, 3), ...(later && { axes: { data: BigInt64Array.of(1n), dims: [1] } }) },
    ),
  })
  const { sides, files, out } = await pairOf(graph(2, false), graph(4, true))
  await editModel(files.candidate, (model) => (model.opsetImport[0].version = 18))
  const result = await repairModel({ ...RUN, ...sides, out })
  expect(result).toMatchObject({
    pass: true,
    restored: ['Mul:y'],
    message: expect.stringContaining('opsets 17 and 18'),
  })
})

test('a repair that is stopped leaves nothing behind', async () => {
  const { sides, out } = await pairOf()
  const stop = new AbortController()
  const timer = setInterval(() => existsSync(dirname(out)) && stop.abort(new Error('stopped')), 1)
  await expect(repairModel({ ...RUN, ...sides, out, signal: stop.signal })).rejects.toThrow('stopped')
  clearInterval(timer)
  expect(readdirSync(dirname(out))).toEqual([])
})

test('what it cannot do is refused by cause', async () => {
  const { sides, out } = await pairOf()
  const refused = (more: object) => expect(repairModel({ ...RUN, ...sides, out, ...more })).rejects
  await refused({ out: undefined }).toThrow(/repair: .*out/)
  await refused({ out: `${out}.gguf` }).toThrow('written as .onnx')
  await refused({ out: scratch() }).toThrow('is a folder')
  await refused({ out: join(scratch({ file: '' }), 'file', 'out.onnx') }).toThrow('cannot write')
  await refused({ budget: 9 }).toThrow('budget must be a whole number of 10 or more')
  await refused({ margin: 1 }).toThrow('margin must be')
  await refused({ candidate: defineBackend({ name: 'mine', open: () => ({}) }) }).toThrow(
    'cannot mix model.onnx with mine',
  )
  // A wrapper changes what the backend does, and a mix would not have that change.
  await refused({ candidate: { ...sides.candidate, open: (context: never) => sides.candidate.open(context) } }).toThrow(
    'cannot mix',
  )
  const graph = (inner: string) => rowGraph([node('Tanh', ['x'], inner), node('Neg', [inner], 'y')])
  await refused((await pairOf(graph('a'), graph('b'))).sides).toThrow('share no names')
})
