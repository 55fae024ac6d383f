import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { runCli } from '../../support/project.ts'
import { convNet, editModel, networkFile, withWeight } from '../../support/small-networks.ts'

async function setUp(name = 'Conv:block0/first') {
  const named = async (graph = convNet()) =>
    editModel(await networkFile(graph), (model) => (model.graph.node[2].name = name))
  const [reference, candidate] = [
    await named(),
    await named(withWeight(convNet(), 'block0/first.weight', (value) => -value)),
  ]
  const cwd = dirname(candidate)
  const cli = (command: string, ...args: string[]) =>
    runCli(
      [
        command,
        '--task',
        'run',
        '--reference',
        reference,
        ...(args.includes('--candidate') ? [] : ['--candidate', 'model.onnx']),
        ...args,
      ],
      { cwd },
    )
  return { cli, cwd, reference }
}

test('from red, to the cause, to a repaired file that is green', async () => {
  const name = '<script>alert(1)</script>'
  const { cli, cwd } = await setUp(name)
  const explained = await cli('explain', '--html', 'why.html')
  expect(explained.code).toBe(1)
  expect(JSON.parse(explained.stdout).causes).toMatchObject([{ node: name }])
  const page = readFileSync(join(cwd, 'why.html'), 'utf8')
  expect(page).toMatch(/Error along the graph[^]*<svg/)
  expect(page).toContain('&lt;script&gt;alert')
  expect(page).not.toContain(name)

  const repaired = await cli('repair', '--out-model', 'fixed.onnx', '--out', 'result.json')
  expect(repaired.code).toBe(0)
  expect(JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8'))).toMatchObject({
    pass: true,
    restored: [name],
    heldOut: { pass: true },
  })
  expect((await cli('explain', '--candidate', 'fixed.onnx')).code).toBe(0)
})

test('no output may be an input or another output', async () => {
  const { cli, cwd, reference } = await setUp()
  for (const [cause, ...args] of [
    ['one of its inputs', 'repair', '--out-model', 'fixed.onnx', '--out', reference],
    ['one of its inputs', 'explain', '--out', 'tokenizer.json'],
    ['--out is for the JSON', 'repair', '--out-model', 'fixed.onnx', '--out', './fixed.onnx'],
  ]) {
    expect(await cli(args[0], ...args.slice(1))).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
  }
  expect(existsSync(join(cwd, 'fixed.onnx'))).toBe(false)
})
