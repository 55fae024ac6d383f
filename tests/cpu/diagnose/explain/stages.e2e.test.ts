import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { instructionSets } from '../../../../src/backends/instruction-sets.ts'
import { approved, defineBackend, explainDisagreement, runBackendAgreement } from '../../../../src/core.ts'
import { showFigure } from '../../../../src/diagnose/figure.ts'
import type { OnnxGraph, OnnxNode } from '../../../../src/formats/onnx/write.ts'
import { EVERY_TASK } from '../../../support/every-task.ts'
import { bagOfBytes, cachingDecoder, floats, rowGraph } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'
import {
  convNet,
  editModel,
  encoder,
  networkFile,
  NETWORKS,
  onFile,
  sentences,
  withWeight,
} from '../../../support/small-networks.ts'
import { QUESTIONS, toyChat } from '../../../support/toy-chat.ts'

const sidesOf = async (reference: OnnxGraph, candidate: OnnxGraph, beside = {}) => ({
  reference: onFile(await networkFile(reference, beside)),
  candidate: onFile(await networkFile(candidate, beside)),
})
const scaled = (graph: OnnxGraph, name: string, factor: number) => withWeight(graph, name, (value) => value * factor)
const node = (op: string, inputs: string[], output: string): OnnxNode => ({ op, inputs, outputs: [output] })
const RUN = { task: 'run', limits: { atol: false, maxNmse: 1e-9 } } as const

test('every node that matters is named with its share, and not those that only pass the error on', async () => {
  const broken = scaled(scaled(convNet(), 'stem.bias', 0.9), 'head.weight', 1.01)
  const sides = await sidesOf(convNet(), broken)
  const found = await explainDisagreement({ ...RUN, ...sides })
  expect(found.causes.map((one) => one.node!).sort()).toEqual(['Conv:stem', 'Gemm:logits'])

  // A share is what the gate itself finds for a file with that fault alone.
  const alone = onFile(await networkFile(scaled(convNet(), 'head.weight', 1.01)))
  const { measured } = await runBackendAgreement({ ...RUN, ...sides, candidate: alone })
  const head = found.causes.find((one) => one.node === 'Gemm:logits')!
  expect(head.share).toBeCloseTo(measured.maxNmse! / found.gate!.measured.maxNmse!, 3)

  const sets = await instructionSets()
  expect([found.instruction_sets, found.gate!.instruction_sets]).toEqual([sets, sets])
})

test('shares stay true where the graph is split to save time, and a budget says what it left out', async () => {
  const names = Object.keys(encoder().weights!).filter((name) => name.endsWith('.weight'))
  const sides = await sidesOf(
    encoder(),
    names.reduce((graph, name) => scaled(graph, name, 1.02), encoder()),
  )
  const gate = { ...NETWORKS.encoder.gate, ...sides }
  const found = await explainDisagreement(gate)
  expect(found.nodes).toHaveLength(14)
  const alone = onFile(await networkFile(scaled(encoder(), 'layer1/down.weight', 1.02)))
  const { measured } = await runBackendAgreement({ ...gate, candidate: alone })
  const { share } = found.nodes.find(({ name }) => name === 'MatMul:layer1/down')!
  expect(share).toBeCloseTo(measured.maxError! / found.gate!.measured.maxError!, 3)
  expect(found.message.split('\n').length).toBeLessThanOrEqual(25)

  const few = await explainDisagreement({ ...gate, budget: 3, sample: 4 })
  expect(few.nodes.filter((one) => one.share !== undefined)).toHaveLength(3)
  expect(few.notes.join()).toMatch(/alone on 4 cases.*11 nodes with smaller errors went untried/)
})

const TASKS: Record<string, [OnnxGraph, object, object?]> = {
  embed: [encoder({ classes: 0 }), { cases: sentences(6) }],
  'embed with queries': [
    encoder({ classes: 0 }),
    { task: 'embed', cases: sentences(12), queries: ['late', 'card', 'box'], k: 3 },
  ],
  rank: [encoder({ classes: 1 }), { cases: sentences(3).map((query) => ({ query, documents: sentences(5) })) }],
  tag: [
    encoder({ pooled: false }),
    { cases: sentences(12) },
    { 'config.json': JSON.stringify({ id2label: { 0: 'O', 1: 'B-X', 2: 'B-Y' } }) },
  ],
}

test.for(Object.keys(TASKS))('%s: the node is found', async (task) => {
  const [graph, gate, beside] = TASKS[task]
  const sides = await sidesOf(graph, scaled(graph, 'layer1/up.weight', -1), beside)
  const { causes } = await explainDisagreement({ task: task as 'embed', ...gate, ...sides })
  expect(causes).toMatchObject([{ where: expect.stringContaining('layer1/up.weight'), node: 'MatMul:layer1/up' }])
  expect(causes[0].share).toBeCloseTo(1, 2)
})

test('a fault in how a decoder reads its cache is found token by token', async () => {
  const sides = await sidesOf(cachingDecoder(), cachingDecoder({ recall: 0.5 }))
  const found = await explainDisagreement({ ...sides, texts: sentences(2), limits: { preset: 'port' } })
  expect(found.causes[0]).toMatchObject({ node: 'Mul:recalled', share: expect.closeTo(1, 2) })
  expect(found.notes.join()).not.toContain('one pass')
})

test('error that is spread evenly is said to be', async () => {
  const chain = (factor: number) =>
    rowGraph(
      Array.from({ length: 12 }, (_, at) => node('Mul', [at ? `v${at}` : 'x', 'factor'], at < 11 ? `v${at + 1}` : 'y')),
      { factor: floats([], factor) },
    )
  const { causes } = await explainDisagreement({ ...RUN, ...(await sidesOf(chain(1.5), chain(1.5003))) })
  expect(causes[0]).toMatchObject({
    where: 'the whole graph',
    evidence: expect.stringContaining('spread evenly over 12 nodes'),
  })
})

test('graphs that share no names are said not to', async () => {
  const graph = (inner: string, op: string) => rowGraph([node(op, ['x'], inner), node('Neg', [inner], 'y')])
  const found = await explainDisagreement({ ...RUN, ...(await sidesOf(graph('a', 'Tanh'), graph('b', 'Softsign'))) })
  expect(found.causes).toContainEqual(expect.objectContaining({ evidence: expect.stringContaining('share no names') }))
  expect(found).toMatchObject({ nodes: [], notes: expect.arrayContaining([expect.stringContaining('not searched')]) })
})

test('a failure that vanishes once a tensor is exposed is put down to fusion', async () => {
  const model = await networkFile({
    ...rowGraph(
      [
        node('MatMul', ['x', 'weight'], 'in'),
        node('Div', ['in', 'root'], 'gelu/narrow'),
        node('Erf', ['gelu/narrow'], 'gelu/erf'),
        node('Add', ['gelu/erf', 'one'], 'gelu/raised'),
        node('Mul', ['in', 'gelu/raised'], 'gelu/product'),
        node('Mul', ['gelu/product', 'half'], 'out'),
        node('Neg', ['out'], 'y'),
      ],
      { weight: floats([2, 2], 1, 2, -1, 1), root: floats([], Math.SQRT2), one: floats([], 1), half: floats([], 0.5) },
    ),
  })
  // The runtime approximates a GELU only where it has fused one.
  const sessionOptions = { extra: { optimization: { enable_gelu_approximation: '1' } } }
  const found = await explainDisagreement({
    ...RUN,
    limits: { atol: 1e-5 },
    reference: onFile(model),
    candidate: onFile(model, { sessionOptions }),
  })
  expect(found.causes).toMatchObject([
    { node: 'Div:gelu/narrow', evidence: expect.stringContaining('vanishes once its tensors are exposed') },
    { where: expect.stringContaining('sessionOptions'), stage: 'settings' },
  ])
})

test('a node that the runtime fuses away gets no share from being exposed', async () => {
  const graph = (difference: string[], factor: number) =>
    rowGraph(
      [
        node('MatMul', ['x', 'weight'], 'in'),
        { ...node('ReduceMean', ['in'], 'mean'), attributes: { axes: [-1] } },
        node('Sub', difference, 'centred'),
        node('Pow', ['centred', 'two'], 'squared'),
        { ...node('ReduceMean', ['squared'], 'variance'), attributes: { axes: [-1] } },
        node('Add', ['variance', 'small'], 'raised'),
        node('Sqrt', ['raised'], 'spread'),
        node('Div', ['centred', 'spread'], 'unit'),
        node('Mul', ['unit', 'gain'], 'gained'),
        node('Add', ['gained', 'bias'], 'normed'),
        node('Mul', ['normed', 'factor'], 'y'),
      ],
      {
        weight: floats([2, 2], 1, 2, -1, 1),
        two: floats([], 2),
        small: floats([], 1e-5),
        gain: floats([2], 1, 2),
        bias: floats([2], 0.1, 0.2),
        factor: floats([2], factor, factor),
      },
    )
  const found = await explainDisagreement({
    ...RUN,
    ...(await sidesOf(graph(['in', 'mean'], 1), graph(['mean', 'in'], 1.5))),
  })
  expect(found.causes[0]).toMatchObject({ node: 'Mul:y', share: expect.closeTo(1, 2) })
  expect(found.nodes.find(({ name }) => name === 'Sub:centred')!.share).toBeCloseTo(0, 3)
  expect(found.message).toMatch(/Sub:centred did far more harm[^]*makes the error grow/)
})

test('a setting that the run does not read goes last, also in the gate, and what was not tried is said', async () => {
  const beside = (dropout: number) => ({ 'config.json': JSON.stringify({ hidden_dropout_prob: dropout }) })
  const reference = onFile(await networkFile(encoder({ classes: 0 }), beside(0.1)))
  const path = await networkFile(encoder({ classes: 0 }), beside(0.2))
  const tokenizer = join(dirname(path), 'tokenizer.json')
  writeFileSync(
    tokenizer,
    JSON.stringify({ ...JSON.parse(readFileSync(tokenizer, 'utf8')), normalizer: { type: 'Lowercase' } }),
  )
  const gate = { task: 'embed', cases: ['OK THEN', 'WHY NOT'], reference, candidate: onFile(path) } as const
  const { causes, notes } = await explainDisagreement(gate)
  expect(causes.map(({ where }) => where).join()).toMatch(/^tokenizer.json: normalizer.*hidden_dropout_prob$/)
  expect(notes[0]).toMatch(/not tried alone: .*normalizer.*dropout/)
  const { checks } = await runBackendAgreement(gate)
  expect(checks.find(({ status }) => status === 'failed')!.message).toMatch(/normalizer.*\n.*hidden_dropout_prob/)
})

test('a green gate has the differences that no case reaches first, and a figure keeps its sign', async () => {
  const graph = (weight: number[], factor: number) =>
    rowGraph([node('Mul', ['x', 'w'], 'a'), node('Mul', ['a', 'f'], 'y')], {
      w: floats([2], ...weight),
      f: floats([], factor),
    })
  const cases = [{ x: { data: [1, 0], dims: [1, 2] } }, { x: { data: [2, 0], dims: [1, 2] } }]
  const found = await explainDisagreement({ ...RUN, cases, ...(await sidesOf(graph([1, 1], 1), graph([1, 9], 1))) })
  expect(found.message).toMatch(/^The gate is green.*But the files differ beyond quantization:\n\n +1\. w of/)
  expect(found.notes[0]).toContain('other inputs may show: w of')
  expect(showFigure({ name: 'minCosine', bound: 'min' }, -0.0463)).toBe('minCosine -0.0463')
})

test('a candidate that does not load, or that throws, is explained by its file', async () => {
  const graph = encoder()
  const turned = { ...graph.weights, 'layer0/up.weight': { ...graph.weights!['layer0/up.weight'], dims: [128, 32] } }
  const found = await explainDisagreement({
    ...NETWORKS.encoder.gate,
    ...(await sidesOf(graph, { ...graph, weights: turned })),
  })
  expect(found).toMatchObject({
    pass: false,
    causes: [{ where: expect.stringContaining('layer0/up.weight') }, { stage: 'run' }],
  })
})

test('a difference in the file that changes no output goes after the one that does', async () => {
  const graph = (dead: number, live: number) =>
    rowGraph(
      [
        node('Mul', ['x', 'dead'], 'a'),
        node('Mul', ['a', 'zero'], 'b'),
        node('Mul', ['x', 'live'], 'c'),
        node('Add', ['b', 'c'], 'y'),
      ],
      {
        dead: floats([2], dead, dead),
        zero: floats([], 0),
        live: floats([2], live, live),
      },
    )
  const { causes } = await explainDisagreement({ ...RUN, ...(await sidesOf(graph(2, 2), graph(20, 2.5))) })
  expect(causes).toMatchObject([
    { node: 'Mul:c' },
    { node: 'Mul:a', evidence: expect.stringContaining('little difference') },
  ])
})

test('another tokenizer is named, and no node', async () => {
  const [reference, candidate] = [await networkFile(encoder()), await networkFile(encoder())]
  const path = join(dirname(candidate), 'tokenizer.json')
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), normalizer: { type: 'Lowercase' } }))
  const cases = ['OK then', 'no', 'Why Not']
  const { causes } = await explainDisagreement({
    ...NETWORKS.encoder.gate,
    cases,
    reference: onFile(reference),
    candidate: onFile(candidate),
  })
  expect(causes).toMatchObject([
    { stage: 'diff', where: expect.stringContaining('normalizer') },
    { stage: 'input', evidence: expect.stringContaining('2 of 3 cases') },
  ])
})

test('a setting of the backend is named when the graphs are one', async () => {
  const model = await networkFile(encoder({ classes: 0 }))
  const sides = { reference: onFile(model), candidate: onFile(model, { pooling: 'cls' }) }
  const { causes } = await explainDisagreement({ ...sides, task: 'embed', cases: sentences(4) })
  expect(causes).toMatchObject([{ where: 'pooling', stage: 'settings' }])
})

test('padding that leaks is told from batch mates that do', async () => {
  const gate = { cases: sentences(8), options: ['a', 'b'], batchSize: 4, limits: { maxError: 1e-4 } }
  const leaky = onFile(await networkFile(bagOfBytes({ masked: false })))
  expect((await explainDisagreement({ ...gate, reference: leaky, candidate: leaky })).causes).toMatchObject([
    { where: 'padding' },
  ])

  // Its logits are scaled by the largest in the batch.
  const graph = bagOfBytes()
  const nodes = [
    ...graph.nodes.slice(0, -1),
    node('Div', ['total', 'count'], 'mean'),
    node('Abs', ['mean'], 'size'),
    node('ReduceMax', ['size'], 'most'),
    node('Div', ['mean', 'most'], 'logits'),
  ]
  const shared = onFile(await networkFile({ ...graph, nodes }))
  expect((await explainDisagreement({ ...gate, reference: shared, candidate: shared })).causes).toMatchObject([
    { where: 'batching', evidence: expect.stringContaining('batch mates') },
  ])
})

test('chat: another template is shown where the prompts part', async () => {
  const cases = QUESTIONS.map((content) => ({ messages: [{ role: 'user', content }] }))
  const candidate = toyChat({ template: ({ messages }) => `user:  ${messages[0].content as string}\n>` })
  const { pass, causes } = await explainDisagreement({ task: 'chat', cases, reference: toyChat(), candidate })
  expect(pass).toBe(false)
  expect(causes[0]).toMatchObject({ where: 'the chat template', evidence: expect.stringContaining('3 of 3 cases') })
})

test.for(EVERY_TASK)('$name: a model of any runtime is cleared, or its error is passed on', async (task) => {
  const backend = (before?: () => unknown) => defineBackend({ name: 'toy', open: () => task.model(before) })
  const gate = { ...task.options(), reference: backend() }
  expect(await explainDisagreement({ ...gate, candidate: backend() })).toMatchObject({ pass: true, causes: [] })
  const broken = await explainDisagreement({ ...gate, candidate: backend(() => 'broken') })
  expect(broken).toMatchObject({ pass: false, message: expect.stringContaining('No cause was found') })
  expect(broken.notes.join()).toContain('that takes onnx() on both sides')
  const throwing = backend(() => {
    throw new Error('out of memory')
  })
  expect((await explainDisagreement({ ...gate, candidate: throwing })).causes).toMatchObject([
    { evidence: expect.stringContaining('out of memory') },
  ])
})

test('it refuses bad options, a file that is no model, and to approve answers', async () => {
  const gate = { ...RUN, ...(await sidesOf(convNet(), convNet())) }
  await expect(explainDisagreement({ ...gate, sample: 0 })).rejects.toThrow('explain: sample must be')
  await expect(explainDisagreement({ ...gate, sampel: 3 } as never)).rejects.toThrow('sampel')
  const folder = scratch({ 'text.onnx': 'not a model' })
  await expect(explainDisagreement({ ...gate, candidate: onFile(join(folder, 'text.onnx')) })).rejects.toThrow(
    'is not an ONNX model',
  )
  const reference = approved(join(folder, 'answers.jsonl'), { update: true })
  await expect(explainDisagreement({ ...gate, reference })).rejects.toThrow('approves no answers')
})

test('nodes without names go by their outputs', async () => {
  const nameless = async (graph: OnnxGraph) =>
    onFile(await editModel(await networkFile(graph), (model) => model.graph.node.forEach((one) => delete one.name)))
  const sides = {
    reference: await nameless(convNet()),
    candidate: await nameless(scaled(convNet(), 'block1/first.weight', 2)),
  }
  expect((await explainDisagreement({ ...RUN, ...sides })).causes).toMatchObject([
    { node: 'block1/first', share: expect.closeTo(1, 2) },
  ])
})

test('a red gate points to explain, and to repair where there are two files to mix', async () => {
  const adviceOf = async (options: object) =>
    (await runBackendAgreement({ ...RUN, ...options } as never)).checks.map(({ message }) => message).join('\n')
  const sides = await sidesOf(convNet(), scaled(convNet(), 'stem.weight', 2))
  expect(await adviceOf(sides)).toMatch(/model-gates explain.*model-gates repair/)
  expect(await adviceOf({ ...sides, candidate: sides.reference })).not.toContain('explain')

  const model = await networkFile(encoder({ classes: 0 }))
  const oneFile = {
    reference: onFile(model),
    candidate: onFile(model, { pooling: 'cls' }),
    task: 'embed',
    cases: sentences(4),
    limits: {},
  }
  expect(await adviceOf(oneFile)).toMatch(/model-gates explain\.$/m)
})
