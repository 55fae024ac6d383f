import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeEach, expect, onTestFinished, test } from 'vitest'
import { openTab } from '../../../../src/backends/browser/tab.ts'
import { onnx, runBackendAgreement } from '../../../../src/core.ts'
import { failures } from '../../../support/backends.ts'
import { markedBrowser, needsBrowser } from '../../../support/browser.ts'
import { onnxFile, rowGraph } from '../../../support/onnx-models.ts'
import { ROOT, scratch } from '../../../support/project.ts'

beforeEach((context) => {
  needsBrowser(context)
  context.skip(process.platform !== 'linux', "a browser's processes are read from /proc")
})

/** A page whose runtime is this script. */
async function tabWith(script: string, { timeout = 60_000, signal = new AbortController().signal } = {}) {
  const { args, processes } = markedBrowser()
  const modules = { 'onnxruntime-web': [join(scratch({ 'runtime.js': script }), 'runtime.js')] }
  const tab = await openTab({ where: 'onnx', options: { args, timeout }, kind: 'cpu', modules, aliases: {}, signal })
  onTestFinished(() => tab.close())
  expect(processes().length).toBeGreaterThan(2)
  const start = () => tab.call('startRuntime', { threads: undefined, onGpu: false, provesRuns: true })
  return { tab, start, processes }
}
const gone = (processes: () => unknown[]) => expect.poll(processes, { timeout: 20_000 }).toEqual([])

test("a page that hangs fails with its console's last lines, and is closed", async () => {
  const script = 'for (let at = 1; at <= 30; at++) console.log(`step ${at}\\x1b[2J`); for (;;);'
  const { start, processes } = await tabWith(script, { timeout: 5000 })
  const { message } = await start().catch((error) => error)
  expect(message).toMatch(/^the page did not answer in 5,000 ms.*\nThe console's last lines:\n {2}step 23[^]*step 30/)
  expect(message).not.toContain('\x1b')
  await expect(start()).rejects.toThrow('did not answer')
  await gone(processes)
})

test("a gate's time-out or Ctrl-C ends a page that hangs", async () => {
  const controller = new AbortController()
  const { start, processes } = await tabWith('console.log("loading"); for (;;);', { signal: controller.signal })
  setTimeout(() => controller.abort(new Error('timed out')), 2000)
  await expect(start()).rejects.toThrow(/^the page was stopped: timed out\n.*\n {2}loading$/)
  await gone(processes)
})

test('a page that crashes is a red gate', async () => {
  const model = await onnxFile(rowGraph([{ op: 'Relu', inputs: ['x'], outputs: ['y'] }]))
  const { args, processes } = markedBrowser()
  const candidate = onnx({ model, browser: { entry: 'wasm', args } })
  const open = async (context: any) => {
    const abilities = await candidate.open(context)
    for (const { pid, command } of processes()) if (command.includes('--type=renderer')) process.kill(pid, 'SIGKILL')
    return abilities
  }
  const result = await runBackendAgreement({
    task: 'run',
    reference: onnx({ model }),
    candidate: { ...candidate, open },
  })
  expect(result.pass).toBe(false)
  expect(failures(result)[0].message).toContain('the page crashed')
  await gone(processes)
})

test('the page reaches no other server', async () => {
  let requests = 0
  const server = createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const other = `http://127.0.0.1:${(server.address() as any).port}/runtime.wasm`
  const { tab, start, processes } = await tabWith(`await fetch('${other}', { mode: 'no-cors' })`)
  await expect(start()).rejects.toThrow(/Failed to fetch[^]*Content Security Policy/)
  expect(requests).toBe(0)
  await tab.close()
  await gone(processes)
})

test.for(['SIGINT', 'SIGKILL'] as const)(
  'a browser that is stuck does not outlive a worker that gets %s',
  async (signal) => {
    const { args, processes } = markedBrowser()
    const tab = pathToFileURL(join(ROOT, 'dist/backends/browser/tab.js')).href
    const plan = JSON.stringify({ where: 'onnx', options: { args }, kind: 'cpu', modules: {}, aliases: {} })
    const script = `const { openTab } = await import('${tab}')
    await openTab({ ...${plan}, signal: new AbortController().signal })
    console.log('open')`
    // A worker that is killed leaves the browser's profile behind.
    const folder = scratch({ 'worker.mjs': script })
    const child = spawn(process.execPath, [join(folder, 'worker.mjs')], { env: { ...process.env, TMPDIR: folder } })
    onTestFinished(() => void child.kill('SIGKILL'))
    await once(child.stdout, 'data')
    process.kill(-processes()[0].group, 'SIGSTOP')
    child.kill(signal)
    await gone(processes)
  },
)

test('a program that is no browser is named, with what it said', async () => {
  const model = await onnxFile(rowGraph([{ op: 'Relu', inputs: ['x'], outputs: ['y'] }]))
  const backend = onnx({ model, browser: { command: process.execPath } })
  await expect(backend.open({ device: { kind: 'cpu' }, signal: new AbortController().signal })).rejects.toThrow(
    /node did not start:\n[^]*bad option/,
  )
})
