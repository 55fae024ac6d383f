import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { onTestFinished, type TestContext, vi } from 'vitest'
import { findBrowser } from '../../src/backends/browser/program.ts'
import { typeId } from '../../src/formats/onnx/tensors.ts'
import { editModel, networkFile } from './small-networks.ts'

export const needsBrowser = ({ skip }: Pick<TestContext, 'skip'>) =>
  skip(!findBrowser({}), 'there is no Chromium on PATH')

/** Chromium has a software device of its own, so these tests need no GPU and no opt-in. */
export const SWIFTSHADER = { GPU_TEST: '1', GPU_DEVICE: 'software', GPU_API: '' }

export function onSwiftShader() {
  for (const [name, value] of Object.entries(SWIFTSHADER)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** A flag that tells one test's browser from every other, and the live processes of that browser, on Linux. */
export function markedBrowser() {
  const flag = `--model-gates-test=${randomUUID()}`
  const groups = new Set<number>()
  function processes() {
    const all = readdirSync('/proc').flatMap((name) => {
      try {
        const [state, , group] = readFileSync(`/proc/${name}/stat`, 'utf8').split(') ').at(-1)!.split(' ')
        const command = readFileSync(`/proc/${name}/cmdline`, 'utf8')
        return state === 'Z' ? [] : [{ pid: Number(name), group: Number(group), command }]
      } catch {
        return []
      }
    })
    for (const { command, group } of all)
      if (command.includes(flag) && command.includes('--headless')) groups.add(group)
    return all.filter(({ group }) => groups.has(group))
  }
  return { args: [flag], processes }
}

/** An embedding model whose table is uint8, as a quantizer leaves it. onnxruntime-web 1.31.1 misreads it on WebGPU. */
export async function quantizedTable() {
  const [WIDTH, zeroPoint] = [8, 128]
  const noise = (length: number) => Array.from({ length }, (_, at) => (at * at * 31 + at * 17) % 251)
  const path = await networkFile({
    inputs: [{ name: 'input_ids', type: 'int64', dims: ['batch', 'tokens'] }],
    outputs: [{ name: 'last_hidden_state', type: 'float32', dims: ['batch', 'tokens', WIDTH] }],
    weights: {
      table: { data: Int32Array.from(noise(259 * WIDTH)), dims: [259, WIDTH] },
      zero: { data: Int32Array.of(zeroPoint), dims: [] },
      scale: { data: Float32Array.of(0.01), dims: [] },
      mix: { data: Float32Array.from(noise(WIDTH * WIDTH), (value) => value / 125 - 1), dims: [WIDTH, WIDTH] },
    },
    nodes: [
      { op: 'Gather', inputs: ['table', 'input_ids'], outputs: ['rows'] },
      { op: 'DequantizeLinear', inputs: ['rows', 'scale', 'zero'], outputs: ['vectors'] },
      { op: 'MatMul', inputs: ['vectors', 'mix'], outputs: ['last_hidden_state'] },
    ],
  })
  return editModel(path, ({ graph }) => {
    const bytes = { table: noise(259 * WIDTH), zero: [zeroPoint] }
    graph.initializer = graph.initializer.map((one: any) =>
      one.name in bytes
        ? { name: one.name, dims: one.dims, dataType: typeId('uint8'), rawData: Uint8Array.from(bytes[one.name]) }
        : one,
    )
  })
}
