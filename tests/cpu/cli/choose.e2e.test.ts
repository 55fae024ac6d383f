import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeOnnx } from '../../../src/formats/onnx/write.ts'
import { bagOfBytes, floats, wordPieces } from '../../support/onnx-models.ts'
import { runCli, scratch } from '../../support/project.ts'

/** `rows` only sets its size. */
function sentiment(good: number, rows: number) {
  const graph = bagOfBytes()
  const table = floats([rows, 2], ...Array(6).fill(0), -good, good, 3, -3, ...Array(2 * rows - 10).fill(0))
  return encodeOnnx({ ...graph, weights: { ...graph.weights, table } })
}

test('choose takes a pattern, writes a page, and is red when none passes', async () => {
  const cwd = scratch({
    'out/fp32.onnx': await sentiment(3, 900),
    'out/q4.onnx': await sentiment(1, 100),
    'out/q8 & more.onnx': await sentiment(3.01, 300),
    'out/tokenizer.json': wordPieces('good', 'bad'),
    'out/config.json': JSON.stringify({ id2label: { 0: 'no', 1: 'yes' } }),
    'cases.csv': 'text\ngood\nbad\ngood good\nbad bad good\n',
  })
  const choose = (...flags: string[]) =>
    runCli(['choose', '--reference', 'out/fp32.onnx', '--cases', 'cases.csv', ...flags], { cwd })

  const { code, stdout, stderr } = await choose('out/*.onnx', '--html', 'choice.html')
  expect(code).toBe(0)
  expect(JSON.parse(stdout)).toMatchObject({ best: 'out/q8 & more.onnx', rows: [{ pass: false }, { pass: true }] })
  expect(stderr).toContain('fp32.onnx is the reference')
  const page = readFileSync(join(cwd, 'choice.html'), 'utf8')
  expect(page).toMatch(/<h1>The smallest that passes is out\/q8 &(amp|#38); more\.onnx/)
  expect(page).toMatch(/<svg[^]*<circle[^]*q4\.onnx/)

  const red = await choose('--candidates', 'out/q4.onnx')
  expect(red).toMatchObject({ code: 1, stderr: expect.stringMatching(/No candidate passes[^]*q4\.onnx: .*exceed/) })
  expect(await choose('out/*.onnx', '--out', 'out/q4.onnx')).toMatchObject({ code: 2 })
})
