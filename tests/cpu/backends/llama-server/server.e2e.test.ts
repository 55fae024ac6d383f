import { spawn } from 'node:child_process'
import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { llamaServer } from '../../../../src/backends/llama-server/index.ts'
import {
  llamaCpp,
  probeModel,
  question,
  runBackendAgreement,
  runBackendContract,
  runSharedDocument,
} from '../../../../src/core.ts'
import { checksWith, collect, keptOpen, opened, toInput } from '../../../support/backends.ts'
import { WITHOUT_LLAMA_SERVER } from '../../../support/llama-server.ts'
import { isRunning } from '../../../support/processes.ts'
import { ROOT, scratch } from '../../../support/project.ts'

const probe = await probeModel()
const SMALL = ['-t', 1, '-c', 4096, '--fit', 'off']
const served = (args: (string | number)[] = [], options = {}) =>
  llamaServer({ model: probe.gguf, args: [...SMALL, ...args], ...options })
/** The probe writes what followed the key before. */
const asking = (value: string, members = {}) => ({
  messages: [{ role: 'user', content: `kx71q: ${value}. kx71q: ` }],
  temperature: 0,
  max_tokens: 9,
  ...members,
})
const idsOf = (text: string) => Array.from(Buffer.from(text), (byte) => byte + 3)
const endingOn = (token: string) => ['--override-kv', `tokenizer.ggml.eos_token_id=int:${idsOf(token)[0]}`]

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_SERVER))

test('it keeps the contract', async () => {
  const result = await runBackendContract({ backend: served() })
  expect(checksWith('failed', result)).toEqual([])
  expect(checksWith('not-run', result).filter((line) => line.startsWith('chat'))).toEqual([])
  expect(result.abilities).toEqual(
    expect.arrayContaining(['chat', 'chatPrompt', 'specialTokens', 'topTokens', 'device']),
  )
  expect(result.pass).toBe(true)
})

test('chat gives its tokens when it knows them all, and uses the cache unless it is cold', async () => {
  const model = await opened(served(endingOn('.')))
  expect(model).toMatchObject({ device: { kind: 'cpu' }, contextSize: 4096 })
  expect(model.specialTokens).toEqual({ bos: 1, addsBos: false, eos: 49, ends: [49], addedEnds: [] })
  expect(await model.chat(asking('7H2K'))).toMatchObject({ finish_reason: 'stop', tokens: idsOf('7H2K.') })

  const cached = async (options?: { cache: 'cold' }) =>
    (await model.chat(asking('7H2K'), options)).usage!.prompt_tokens_details!.cached_tokens
  expect([await cached(), await cached({ cache: 'cold' })]).toEqual([19, 0])

  // A build that lists only the last token of a character, or none of a stop word, must give no list at all.
  for (const [request, content, written] of [
    [asking('7é2K'), '7é2K.', '7é2K.'],
    [asking('7H2K', { stop: ['2K'] }), '7H', '7H2K'],
  ] as const) {
    const { message, tokens } = await model.chat(request)
    expect(message.content).toBe(content)
    expect([undefined, idsOf(written)]).toContainEqual(tokens)
  }
  await expect(model.chat(asking('x'.repeat(4090)))).rejects.toMatchObject({ name: 'DoesNotFitError' })
})

test('chatPrompt is what chat is fed, with its tools and a BOS, and a forced tool is called', async () => {
  const template = `{% for tool in tools or [] %}{{ tool | tojson }}{% endfor %}{% for message in messages %}{{ message.content }}{% for call in message.tool_calls or [] %}<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>{% endfor %}{% endfor %}`
  const file = join(scratch({ 'tools.jinja': template }), 'tools.jinja')
  const flags = ['--chat-template-file', file, '--override-kv', 'tokenizer.ggml.add_bos_token=bool:true']
  const model = await opened(served(flags))
  const parameters = { type: 'object', properties: { id: { enum: ['A17'] } }, required: ['id'] }
  const tools = [{ type: 'function', function: { name: 'track', parameters } }]
  const call = '<tool_call>{"name": "track", "arguments": {"id": "A17"}}</tool_call>'
  const request = asking(call, { tools, tool_choice: 'required', max_tokens: call.length })

  const [{ text, tokens }, reply] = [await model.chatPrompt(request), await model.chat(request)]
  expect(text).toMatch(/"track".*kx71q: $/)
  expect(tokens).toEqual([1, ...idsOf(text)])
  expect(model.specialTokens).toMatchObject({ bos: 1, addsBos: true })
  expect(reply).toMatchObject({
    message: { tool_calls: [{ function: { name: 'track' } }] },
    usage: { prompt_tokens: tokens.length },
  })
  expect(await model.detokenize(reply.tokens!)).toMatch(/<tool_call>.*A17.*<\/tool_call>/s)
})

test('the chat gate holds it against llama.cpp in this process, and is red for a wrong end token', async () => {
  const reference = llamaCpp({ model: probe.gguf, threads: 1 })
  const gate = (candidate) => runBackendAgreement({ task: 'chat', reference, candidate, cases: [asking('7H2K-9P4M')] })
  const result = await gate(served())
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'forced' })
  expect(checksWith('failed', await gate(served(endingOn('-')))).join()).toMatch(/\bend/)
})

test("a flag that changes its sampling is red, and against another runtime's defaults it is noted", async () => {
  const reference = keptOpen(served())
  onTestFinished(() => reference.release())
  const gate = (sides: object) =>
    runBackendAgreement({ task: 'chat', reference, candidate: reference, cases: [asking('7H2K')], ...sides })
  const failures = async (...flags: (string | number)[]) =>
    checksWith('failed', await gate({ candidate: served(flags) })).join()
  expect(await failures('--temp', 5)).toMatch(
    /temperature 5, and the reference with temperature 0.8\n.*llama-server's flags/,
  )
  expect(await failures('--samplers', 'temperature')).toContain('writes with samplers ["temperature"]')
  expect(await failures('--temp', 0.8, '--seed', 4)).toBe('')
  expect(await gate({ reference: llamaCpp({ model: probe.gguf, threads: 1 }) })).toMatchObject({
    pass: true,
    notes: expect.arrayContaining([expect.stringMatching(/^not compared: sampling.*candidate has temperature 0.8/)]),
  })
})

test('its sampler does not reach the probabilities, even when that runs with the model', async () => {
  const request = { tokens: idsOf('kx71q: 7H. kx71q: 7'), from: 17, count: 8 }
  const outputs = async (...flags: (string | number)[]) => {
    const model = await opened(served(flags))
    return [await collect(model.topTokens(request)), await model.classify(toInput(probe.cases[0]))]
  }
  expect(await outputs('--backend-sampling', '--top-k', 2, '--temp', 0.3)).toEqual(await outputs())
})

test.for(['deepseek', 'none'])(
  'a model that only thinks fails by that name, with --reasoning-format %s',
  async (form) => {
    // As some reasoning models' templates do, it opens the thought itself, whatever the request says.
    const template = `{% for one in messages %}{% if one.reasoning_content %}<think>{{ one.reasoning_content }}</think>{% endif %}{{ one.content }}{% endfor %}{% if add_generation_prompt %}<think>{% endif %}`
    const file = join(scratch({ 'thinks.jinja': template }), 'thinks.jinja')
    const backend = keptOpen(served(['--chat-template-file', file, '--reasoning-format', form]))
    onTestFinished(() => backend.release())
    const model = await opened(backend)
    const state = '<think>Also, hm.'
    const questions = { one: question.choice('Which?', { x: null, y: null }) }
    const thinks = 'gave only reasoning'
    await expect(model.classify(toInput({ ...probe.cases[0], state }))).rejects.toThrow(thinks)
    await expect(model.answer({ state, questions, mode: 'shared' })).rejects.toThrow(thinks)
    await expect(model.generate({ prompt: state, maxTokens: 4 })).rejects.toThrow(thinks)
    const reference = llamaCpp({ model: probe.gguf, threads: 1 })
    const result = await runBackendAgreement({ task: 'chat', reference, candidate: backend, cases: [asking('7H2K')] })
    expect(checksWith('failed', result).join()).toContain('only reasoning')
  },
)

test('the shared-document gate is red on a server whose cache is off', async () => {
  const checks = ['agreement', 'reuse'] as const
  const result = await runSharedDocument({
    backend: served(['--no-cache-prompt']),
    scenarios: ['probe-support'],
    checks,
  })
  expect(checksWith('failed', result)).toContainEqual(expect.stringContaining('the cache never hits'))
})

test('its identity names the build', async () => {
  expect((await served().identity!()).runtime).toMatch(/^llama-server \S+/)
})

test.for<[object, RegExp]>([
  [{ args: ['-ctk', 'q9'] }, /did not start: it exited with code 1.*Unsupported cache type: q9/s],
  [{ args: ['--chat-template-file', 'absent.jinja'] }, /failed to open file 'absent.jinja'/],
  [{ args: [...SMALL, '--override-kv', 'llama.block_count=int:9'] }, /missing tensor 'blk.4/],
  [{ command: 'no-such-llama-server' }, /no such program.*give its llama-server as command/],
  [{ model: probe.tokenizer }, /tokenizer.json.*GGUF/],
])('a failed start with %j shows the cause', async ([options, cause]) => {
  const { message } = await opened(served([], options)).catch((error) => error)
  expect(message).toMatch(cause)
  expect(message.split('\n').length).toBeLessThan(16)
})

describe.skipIf(process.platform === 'win32')('it is stopped', () => {
  /** A command that notes its process id, and then becomes `program`. */
  function watched(program = 'llama-server "$@"') {
    const command = join(scratch({ run: `#!/bin/sh\necho $$ > "$0.pid"\nexec ${program}\n` }), 'run')
    chmodSync(command, 0o755)
    const pid = () => Number(readFileSync(`${command}.pid`, 'utf8'))
    return { command, pid, started: () => vi.waitUntil(() => existsSync(`${command}.pid`) && pid(), 20_000) }
  }
  const gone = (pid: number) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 5000)

  test('when it is closed', async () => {
    const { command, pid } = watched()
    const model = await opened(served([], { command }))
    expect(isRunning(pid())).toBe(true)
    await model.close()
    expect(isRunning(pid())).toBe(false)
  })

  test('when the run is cancelled, also during the start', async () => {
    for (const { command, started } of [watched(), watched('sleep 600')]) {
      const cancel = new AbortController()
      const opening = opened(served([], { command }), cancel.signal).catch((error) => error)
      const pid = await started()
      const hangs = readFileSync(command, 'utf8').includes('sleep')
      if (!hangs) expect(await opening).toHaveProperty('chat')
      cancel.abort(new Error('cancelled'))
      if (hangs) expect((await opening).message).toBe('cancelled')
      await gone(pid)
    }
  })

  test('when it is not ready in time', async () => {
    const { command, pid } = watched('sleep 600')
    await expect(opened(served([], { command, startTimeout: 1000 }))).rejects.toThrow('not ready within 1,000 ms')
    expect(isRunning(pid())).toBe(false)
  })

  test('when a GPU was asked for, and it used none', async () => {
    const { command, pid } = watched()
    const context = { device: { kind: 'hardware' }, signal: new AbortController().signal } as const
    await expect(served(['--device', 'none'], { command }).open(context)).rejects.toThrow('shows no GPU in use')
    expect(isRunning(pid())).toBe(false)
  })

  test('when its gate throws', async () => {
    const { command, pid } = watched()
    const cases = [asking('7H2K', { repetition_penalty: 1.1 })]
    const gate = runBackendAgreement({ task: 'chat', reference: served([], { command }), candidate: served(), cases })
    await expect(gate).rejects.toThrow("llama-server ignores the request's repetition_penalty")
    expect(isRunning(pid())).toBe(false)
  })

  // Ctrl-C signals a terminal's whole group, which the server is not in.
  test.for(['SIGKILL', 'SIGINT'] as const)('when the group that started it gets %s', async (signal) => {
    const { command, started } = watched('sleep 600')
    const source = pathToFileURL(join(ROOT, 'src/backends/llama-server/process.ts')).href
    const launch = JSON.stringify({ command, args: [], timeout: 600_000 })
    const script = `import('${source}').then((m) => m.startServer(${launch}, new AbortController().signal))`
    const parent = spawn(process.execPath, ['--import', 'tsx', '-e', script], {
      cwd: ROOT,
      stdio: 'ignore',
      detached: true,
    })
    onTestFinished(() => void parent.kill('SIGKILL'))
    const pid = await started()
    await new Promise((resolve) => setTimeout(resolve, 500))
    process.kill(-parent.pid!, signal)
    await gone(pid)
  })

  test('and one that dies later shows its last words', async () => {
    const { command, pid } = watched()
    const model = await opened(served([], { command }))
    process.kill(pid(), 'SIGKILL')
    await expect(model.chat(asking('7H2K'))).rejects.toThrow(/llama-server was killed by SIGKILL.*last words:\n {2}\S/)
  })
})
