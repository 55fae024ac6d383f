import { readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import init from '../../../src/cli/commands/init.ts'
import { BLANK_LINE } from '../../../src/cli/init/own-gate.ts'
import { presetFor } from '../../../src/cli/init/preset.ts'
import { backendForModel } from '../../../src/cli/model-backend.ts'
import { WORKFLOW_PATH, workflowText } from '../../../src/cli/workflow.ts'
import { probeModel } from '../../../src/core.ts'
import { encodeOnnx, type OnnxGraph } from '../../../src/formats/onnx/write.ts'
import { solidPng } from '../../../src/formats/solid-png.ts'
import { quantized, WITHOUT_LLAMA_QUANTIZE } from '../../support/llama-quantize.ts'
import { bagOfBytes, byteEmbedder, colourClassifier, rowGraph } from '../../support/onnx-models.ts'
import { ONE_CORE, project, ROOT, run, runCli, runVitest, scratch } from '../../support/project.ts'
import { quantize, withoutQuantizers } from '../../support/quantize.ts'
import { gatedDecoder, networkFile } from '../../support/small-networks.ts'
import { writeTinyLlama } from '../../support/tiny-llama.ts'

const probe = await probeModel()
const signal = new AbortController().signal
const tokenizer = readFileSync(probe.tokenizer)
const plain = rowGraph([{ op: 'Relu', inputs: ['x'], outputs: ['y'] }])

/** The same graph with every weight negated. */
function damaged(graph: OnnxGraph): OnnxGraph {
  const { data, dims } = graph.weights!.table as { data: Float32Array; dims: number[] }
  return { ...graph, weights: { ...graph.weights, table: { data: data.map((value) => -value), dims } } }
}

async function projectWith(graph: OnnxGraph, files = {}, candidate = graph) {
  const models = { 'a.onnx': await encodeOnnx(graph), 'b.onnx': await encodeOnnx(candidate) }
  const cwd = project({ ...models, 'tokenizer.json': tokenizer, ...files }, { config: false })
  for (const name of ['onnxruntime-node', 'node-llama-cpp'])
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), join(cwd, 'node_modules', name), 'junction')
  return cwd
}

/** The command in this process, which spares the start of another. */
async function initIn(cwd: string, positionals: string[], flags = {}) {
  const before = process.cwd()
  process.chdir(cwd)
  try {
    const { json, summary } = await init.run(flags as any, { positionals, signal, outputs: [] })
    return { ...(json as any), summary }
  } finally {
    process.chdir(before)
  }
}

const labels = (...names: string[]) => ({
  'config.json': JSON.stringify({ id2label: Object.fromEntries(names.entries()) }),
})
const choices = JSON.stringify({ state: 'late', options: ['billing', 'shipping'] })

test.for([
  ['embed', byteEmbedder, {}, []],
  ['embed', byteEmbedder, { 'c.csv': 'text,label\nhello,a\n' }, ['c.csv']],
  ['classify', byteEmbedder, { 'c.jsonl': choices }, ['c.jsonl']],
  ['classify', bagOfBytes(), labels('neg', 'pos'), []],
  ['rank', bagOfBytes({ classes: 1 }), labels('score'), []],
  ['run', plain, {}, []],
  [
    'classify',
    colourClassifier,
    { ...labels('r', 'g', 'b'), 'photos/r/1.png': solidPng(16, 16, [9, 0, 0]) },
    ['photos'],
  ],
] as const)(
  'the task is %s, by what the models do and what the cases hold (%#)',
  async ([task, graph, files, cases]) => {
    const cwd = await projectWith(graph, files)
    expect(await initIn(cwd, ['a.onnx', 'b.onnx', ...cases])).toMatchObject({ task, preset: 'port' })
    expect(readFileSync(join(cwd, 'model-gates.test.ts'), 'utf8')).toContain(`task: '${task}'`)
  },
)

test('the gates that it writes run, and are red for a broken model alone', async () => {
  const odd = "it's ${`odd`}\n.csv"
  const cwd = await projectWith(byteEmbedder, {
    [odd]: 'review,stars\nfine,5\nlate again,1\n',
    'texts.txt': `\uFEFF${probe.texts.join('\r\n\r\n')}\r\n`,
    'broken.onnx': await encodeOnnx(damaged(byteEmbedder)),
    'lm/model.onnx': readFileSync(probe.onnx),
    'lm/tokenizer.json': tokenizer,
  })
  const { stdout, stderr } = await runCli(['init', 'a.onnx', join(cwd, 'b.onnx'), odd, '--columns', 'state=review'], {
    cwd,
  })
  expect(JSON.parse(stdout)).toMatchObject({ written: ['vitest.config.ts', 'model-gates.test.ts'], cases: 2 })
  expect(stderr).toContain('stars')
  expect(readFileSync(join(cwd, 'model-gates.test.ts'), 'utf8')).not.toContain(cwd)
  expect(await initIn(cwd, ['a.onnx', 'broken.onnx'])).toMatchObject({ written: ['model-gates-2.test.ts'] })
  expect(await initIn(cwd, ['a.onnx', 'broken.onnx'])).toMatchObject({ written: [] })
  const texts = await initIn(cwd, ['lm/model.onnx', probe.gguf, 'texts.txt'])
  expect(texts).toMatchObject({ task: 'texts', cases: probe.texts.length })

  const { code } = await runVitest(cwd, [], ONE_CORE)
  const { gates } = JSON.parse(readFileSync(join(cwd, 'model-gates-report', 'report.json'), 'utf8'))
  expect(Object.fromEntries(gates.map(({ name, status }) => [name, status]))).toEqual({
    'same embeddings': 'passed',
    'same embeddings, on made-up cases': 'failed',
    'same next tokens': 'passed',
  })
  expect(code).toBe(1)
})

test('it tells a person what it chose, why, and what to do next', async () => {
  const { summary } = await initIn(await projectWith(byteEmbedder), ['a.onnx', 'b.onnx'])
  expect(summary).toMatchInlineSnapshot(`
    "Task    embed, since both models embed text
    Limits  the preset port, since both models store their weights as float32
    Cases   9 cases, made up

    Wrote vitest.config.ts
    Wrote model-gates.test.ts

    Next:
      1. Put your own cases in model-gates.test.ts: a pass on made-up ones says little
      2. Run the gate: npx vitest run model-gates"
  `)
})

test.for([
  [['a.onnx'], {}, 'give two models'],
  [[], { preset: 'port' }, 'give two models'],
  [['a.onnx', 'b.onnx', 'c.csv', 'more'], {}, 'unexpected argument "more"'],
  [['a.onnx', 'absent.onnx'], {}, 'absent.onnx'],
  [['a.onnx', 'plain.onnx'], {}, 'do not do the same job'],
  [['a.onnx', 'bare/model.onnx'], {}, 'no tokenizer.json beside it'],
  [['bare/model.onnx', 'bare/model.onnx'], {}, 'cannot be given text'],
  [['a.onnx', 'b.onnx'], { task: 'chat' }, '--task chat does not fit both models'],
  [['a.onnx', 'b.onnx', 'c.csv'], {}, 'review'],
  [['a.onnx', 'b.onnx', 'wide.txt'], {}, 'as a CSV file'],
  [['photo/model.onnx', 'photo/model.onnx'], {}, 'Give a folder of images'],
  [['a.onnx', 'b.onnx', 'bad.jsonl'], {}, 'bad.jsonl'],
  [[probe.onnx, probe.gguf, 'c.csv'], { tokenizer: probe.tokenizer }, 'compared on plain text'],
  [[probe.onnx, probe.gguf, 'wide.txt'], { tokenizer: probe.tokenizer }, 'as UTF-8'],
] as const)('%j %j is refused, and nothing is written', async ([positionals, flags, said]) => {
  const cwd = await projectWith(byteEmbedder, {
    'plain.onnx': await encodeOnnx(plain),
    'bare/model.onnx': await encodeOnnx(byteEmbedder),
    'photo/model.onnx': await encodeOnnx(colourClassifier),
    'photo/config.json': labels('r', 'g', 'b')['config.json'],
    'c.csv': 'review,stars\nfine,5\n',
    'bad.jsonl': `${choices}\n{ "state": "no options" }\n`,
    'wide.txt': Buffer.from('\uFEFFone two', 'utf16le'),
  })
  const before = readdirSync(cwd)
  await expect(initIn(cwd, [...positionals], flags)).rejects.toThrow(said)
  expect(readdirSync(cwd)).toEqual(before)
})

test("--workflow writes the repository's workflow, and no starter gate beside real ones", async () => {
  const cwd = project({ 'pnpm-lock.yaml': '', 'app/package-lock.json': '' })
  await run('git', ['init', '-q'], { cwd })
  await run('git', ['symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/trunk'], { cwd })
  await expect(initIn(join(cwd, 'app'), [], { workflow: true })).rejects.toThrow('only at the top of a repository')
  await expect(initIn(project({}), [], { workflow: true })).rejects.toThrow('installs from a lockfile')
  expect((await initIn(cwd, [], { workflow: true })).written).toEqual([WORKFLOW_PATH])
  expect(readFileSync(join(cwd, WORKFLOW_PATH), 'utf8')).toBe(workflowText('pnpm', 'trunk'))
  expect((await initIn(cwd, [], { workflow: true })).written).toEqual([])
})

test('with no remote, the workflow follows the only branch', async () => {
  const cwd = project({ 'package-lock.json': '' })
  await run('git', ['init', '-q', '-b', 'develop'], { cwd })
  await initIn(cwd, [], { workflow: true })
  expect(readFileSync(join(cwd, WORKFLOW_PATH), 'utf8')).toBe(workflowText('npm', 'develop'))
})

test('it tells of a setting that short cases miss, and of a config that may miss the gate', async () => {
  const folder = async (name: string, length: number) => ({
    [`${name}/model.onnx`]: await encodeOnnx(byteEmbedder),
    [`${name}/tokenizer.json`]: tokenizer,
    [`${name}/tokenizer_config.json`]: JSON.stringify({ model_max_length: length }),
  })
  const config = "export default { test: { include: ['src/**/*.spec.ts'] } }"
  const files = { ...(await folder('old', 512)), ...(await folder('new', 32)), 'vite.config.ts': config }
  const cwd = await projectWith(byteEmbedder, files)
  const { notes, next } = await initIn(cwd, ['old/model.onnx', 'new/model.onnx'])
  expect(notes).toEqual([expect.stringContaining('1 difference'), expect.stringMatching(/model_max_length.*512.*32/)])
  expect(next).toContain('If test.include in vite.config.ts does not match model-gates.test.ts, add it there')
  expect(readFileSync(join(cwd, 'model-gates.test.ts'), 'utf8')).toContain("name: 'new/model.onnx'")
})

test('a gate on seeded tensors says so in its name, and asks for cases', async () => {
  const cwd = await projectWith(plain)
  expect((await initIn(cwd, ['a.onnx', 'b.onnx'])).next[0]).toContain('a pass on made-up ones says little')
  expect(readFileSync(join(cwd, 'model-gates.test.ts'), 'utf8')).toContain("'same tensors, on made-up cases'")
})

test.for(['\n\n', '\r\n\r\n', '\r\r', '\n \t\n\n'])('%j ends a text, and one line end does not', (blank) => {
  expect(`one\r\nline${blank}two`.split(BLANK_LINE)).toEqual(['one\r\nline', 'two'])
})

const presetOf = async (...models: string[]) => {
  const [reference, candidate] = models.map((model) => backendForModel(model, {}).call)
  return (await presetFor(reference, candidate, signal)).preset
}

test("a GGUF's preset follows its weights, whatever its name", async ({ skip }) => {
  skip(...WITHOUT_LLAMA_QUANTIZE)
  const full = await writeTinyLlama(join(scratch(), 'Q4_0.gguf'))
  const [f16, q8, q4] = ['F16', 'Q8_0', 'Q4_K_M'].map((type) => quantized(full, type))
  const pairs = [
    [full, f16],
    [f16, q8],
    [f16, q4],
    [q8, q4],
    [q4, q4],
    [q8, full],
  ]
  const presets = await Promise.all(pairs.map((pair) => presetOf(...pair)))
  expect(presets).toEqual(['port', '8-bit', '4-bit', '4-bit', 'port', '8-bit'])
  expect(await presetOf(f16, 'http://127.0.0.1:1/v1#model')).toBe('port')
})

test("an ONNX graph's preset follows the weights that ONNX Runtime's quantizers write", async ({ skip }) => {
  skip(...withoutQuantizers())
  const full = await networkFile(gatedDecoder())
  const forms = quantize(['float16', full], ['dynamic', full], ['qdq', full], ['nbits', full])
  expect(await Promise.all(forms.map((one) => presetOf(full, one)))).toEqual(['port', '8-bit', '8-bit', '4-bit'])

  const graphs = { 'onnx/model.onnx': readFileSync(full), 'onnx/model_quantized.onnx': readFileSync(forms[1]) }
  const pipeline = `transformers-js:${scratch({ ...graphs, 'config.json': '{ "model_type": "bert" }' })}#feature-extraction`
  expect(await presetOf(`${pipeline},fp32`, `${pipeline},q8`)).toBe('8-bit')
})
