import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { python, runBackendAgreement } from '../../../../src/core.ts'
import { project, scratch } from '../../../support/project.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { isRunning } from '../../../support/processes.ts'
import { scriptWith, without } from '../../../support/python.ts'

const serving = (body: string, before = '') => `
import os, signal, subprocess, sys, time
from model_gates import *
${before}
class Mine:
    def __init__(self, context):
        self.context = context
${body.replace(/^/gm, '    ')}
serve(Mine)
`
const open = (body: string, options = {}, before = '') =>
  opened(python({ script: scriptWith(serving(body, before)), ...options }))
const input = { state: 'hello', options: [{ key: 'a', label: 'A' }] }

test('misuse is named without Python', async () => {
  expect(() => python({ scrip: 'a.py' } as any)).toThrow('Did you mean "script"?')
  await expect(opened(python({ script: 'absent.py' }))).rejects.toThrow('cannot read absent.py: no such file')
  await expect(opened(python({ script: scriptWith(''), python: 'no-such-python' }))).rejects.toThrow(
    /cannot start no-such-python: there is no such program.*MODEL_GATES_PYTHON/,
  )
})

describe('a worker', () => {
  const missing = without()
  beforeEach(({ skip }) => skip(...missing))

  test('has only the abilities of its script, and gets the options, the device and the environment', async () => {
    const worker = await open(
      `context_size = 12
device = {"name": "llvmpipe (LLVM 15)", "api": "vulkan"}
def detokenize(self, tokens):
    return f"{self.context.options['word']} {self.context.device['kind']} {os.environ['MOOD']} {tokens}"`,
      { options: { word: 'naïve🙂' }, env: { MOOD: 'calm' } },
    )
    expect(Object.keys(worker).sort()).toEqual(['close', 'contextSize', 'detokenize', 'device'])
    expect(worker.device.kind).toBe('software')
    expect(await worker.detokenize([1, 2])).toBe('naïve🙂 cpu calm [1, 2]')
  })

  test('passes tensors both ways, also a large one and a plain array', async () => {
    const worker = await open('def run(self, feeds): return {**feeds, "sum": sum(feeds["ids"].values())}')
    const large = { type: 'float32', dims: [1024, 2048], data: new Float32Array(2 ** 21).map((_, at) => at) }
    const outputs = await worker.run({ large, ids: { type: 'int64', dims: [2], data: [3, 4] } })
    expect(outputs.sum).toBe(7)
    expect(outputs.ids).toEqual({ type: 'int64', dims: [2], data: BigInt64Array.of(3n, 4n) })
    expect(Buffer.from((outputs.large.data as Float32Array).buffer).equals(Buffer.from(large.data.buffer))).toBe(true)
  })

  test('keeps NaN a NaN, and answers calls made at once in order', async () => {
    const worker = await open('def classify(self, state, options): return [state["n"], float("nan")]')
    const calls = [1, 2, 3].map(async (n) => worker.classify({ ...input, state: { n } }))
    expect(await Promise.all(calls)).toEqual([1, 2, 3].map((n) => [n, NaN]))
  })

  test('streams logits on demand, and stops when the reader does', async () => {
    const worker = await open(`made = 0
def score_tokens(self, tokens):
    row = [0, float("-inf")]
    for token in tokens:
        self.made += 1
        row[0] = token
        yield row
def tokenize(self, text): return [self.made]`)
    const rows = []
    for await (const row of worker.scoreTokens([...Array(32).keys()])) rows.push([...row])
    expect(rows).toEqual([...Array(32).keys()].map((token) => [token, -Infinity]))
    for await (const _ of worker.scoreTokens([...Array(1000).keys()])) break
    expect((await worker.tokenize(''))[0]).toBeLessThan(100)
  })

  test('never drops an image', async () => {
    const images = ['data:image/png;base64,iVBORw0KGgo=']
    const seeing = await open('def classify(self, state, options, images=()): return list(images[0][:2])')
    expect(await seeing.classify({ ...input, images })).toEqual([0x89, 0x50])
    const blind = await open('def classify(self, state, options): return [1]')
    await expect(blind.classify({ ...input, images })).rejects.toThrow("unexpected keyword argument 'images'")
    await expect(seeing.classify({ ...input, images: [Uint8Array.of(1)] })).rejects.toThrow('neither a PNG nor a JPEG')
  })

  test('survives stray output and input, from Python, native code and children', async () => {
    const worker = await open(
      `def tokenize(self, text):
    print("during")
    os.write(1, b"\\0\\1native")
    subprocess.run([sys.executable, "-c", "import sys; print(sys.stdin.read())"])
    return [len(sys.stdin.read()), 2]`,
      {},
      'print("before", end=""); os.write(1, b"\\0model")',
    )
    expect([await worker.tokenize('a'), await worker.tokenize('b')]).toEqual([0, 1].map(() => [0, 2]))
  })

  test('reports an exception with its traceback, and goes on', async () => {
    const worker = await open(`def tokenize(self, text):
    if text == "long": raise DoesNotFitError("9 tokens")
    return [1 // len(text)]`)
    await expect(worker.tokenize('')).rejects.toThrow(/raised ZeroDivisionError.*worker\.py", line \d+, in tokenize/s)
    await expect(worker.tokenize('long')).rejects.toMatchObject({ name: 'DoesNotFitError', message: '9 tokens' })
    expect(await worker.tokenize('a')).toEqual([1])
  })

  test.for([
    ['import absent_package', /exited with code 1 during start-up.*No module named 'absent_package'/s],
    ['print("done")', /ended without calling serve\(\).*done/s],
    ['from model_gates import serve\nserve(lambda context: None)', /returned None/],
    ['import model_gates as m\nm.PROTOCOL_VERSION = 2\nm.serve(dict)', /speaks protocol 2, and this package speaks 1/],
  ] as const)('says why it did not start: %s', async ([code, message]) => {
    await expect(opened(python({ script: scriptWith(code) }))).rejects.toThrow(message)
  })

  test.for([
    ['os._exit(3)', /exited with code 3 during classify/],
    ['os.kill(os.getpid(), signal.SIGKILL)', /killed by SIGKILL during classify, as happens when memory runs out/],
    ['import ctypes; ctypes.string_at(0)', /killed by SIGSEGV during classify.*line \d+ in classify/s],
    ['time.sleep(60)', /no answer during classify within 3,000 ms.*line \d+ in classify/s],
  ] as const)('names the cause and shows the end of standard error: %s', async ([fault, message]) => {
    const worker = await open(
      `def classify(self, state, options):
    for step in range(5000): print("step", step, file=sys.stderr)
    ${fault}`,
      { timeout: 3000 },
    )
    const error = await Promise.resolve(worker.classify(input)).catch((caught) => caught)
    expect(error.message).toMatch(message)
    expect(error.message).toContain('step 4999')
    expect(error.message.split('\n').length).toBeLessThan(20)
    await expect(worker.classify(input)).rejects.toBe(error)
  })

  test.for([
    ['os.kill(os.getpid(), signal.SIGKILL)', /killed by SIGKILL during classify.*case 9/s],
    ['time.sleep(60)', /stopped during classify: timed out after 3000 ms.*case 9.*in classify/s],
  ] as const)('fails a gate in mid-run, with the cause: %s', async ([fault, message]) => {
    const script = scriptWith(
      serving(`def classify(self, state, options):
    print("case", state)
    if state == 9: ${fault}
    return [0.75, 0.25]`),
    )
    const result = await runBackendAgreement({
      reference: { name: 'fixed', open: () => ({ classify: () => [0.75, 0.25] }) },
      candidate: python({ script }),
      cases: Array.from({ length: 20 }, (_, index) => ({
        suite: 's',
        index,
        state: index,
        options: [
          ['a', null],
          ['b', null],
        ],
      })),
      timeout: 3000,
    })
    expect(result.pass).toBe(false)
    expect(checksWith('failed', result)[0]).toMatch(message)
  })

  const PARENT = `def tokenize(self, text):
    return [os.getpid(), subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid]
def classify(self, state, options): sum(range(10**12))`

  test.for(['close', 'abort'])('leaves no process after %s', async (end) => {
    const controller = new AbortController()
    const worker = await opened(python({ script: scriptWith(serving(PARENT)) }), controller.signal)
    const pids = await worker.tokenize('')
    expect(pids.map(isRunning)).toEqual([true, true])
    if (end === 'close') await worker.close()
    else {
      setTimeout(() => controller.abort(new Error('cancelled')), 50)
      await expect(worker.classify(input)).rejects.toThrow('was stopped during classify: cancelled')
    }
    await expect.poll(() => pids.map(isRunning), { timeout: 5000 }).toEqual([false, false])
  })

  test('is found from the built package, and dies with a Node process that is killed while it computes', async () => {
    const cwd = project({
      'worker.py': serving(PARENT),
      'main.js': `import { python } from 'vitest-model-gates/core'
const context = { device: { kind: 'cpu' }, signal: new AbortController().signal }
const worker = await python({ script: 'worker.py' }).open(context)
const pids = await worker.tokenize('')
setTimeout(() => console.log(JSON.stringify(pids)), 100)
await worker.classify({ state: '', options: [] })`,
    })
    const node = spawn(process.execPath, ['main.js'], { cwd, stdio: ['ignore', 'pipe', 'inherit'] })
    const pids: number[] = JSON.parse(String(await once(node.stdout, 'data')))
    expect(pids.map(isRunning)).toEqual([true, true])
    node.kill('SIGKILL')
    await expect.poll(() => pids.map(isRunning), { timeout: 5000 }).toEqual([false, false])
  })

  test("calls the script's close", async () => {
    const path = join(scratch(), 'closed')
    const worker = await open('def close(self): open(self.context.options["path"], "w").close()', { options: { path } })
    await worker.close()
    expect(existsSync(path)).toBe(true)
  })
})

test.for([
  "raise RuntimeError(f\"denied: {os.environ['ACCESS']!r} on {os.environ['PLACE']}\")",
  'raise DoesNotFitError(os.environ["ACCESS"] + " on " + os.environ["PLACE"])',
  'print(os.environ["ACCESS"], "on", os.environ["PLACE"], file=sys.stderr); os._exit(3)',
])('no value of env reaches an error: %s', async (line, { skip }) => {
  skip(...without())
  const model = await open(`def classify(self, state, options):\n    ${line}`, {
    env: { ACCESS: 'hidden\\0123', PLACE: 'cpu' },
  })
  const error = await Promise.resolve(model.classify(input)).catch((caught) => caught)
  expect(error.message).toMatch(/\*\*\*'? on cpu/)
  expect(error.message).not.toContain('hidden')
})
