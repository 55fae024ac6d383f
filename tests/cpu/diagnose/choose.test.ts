import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import {
  type Abilities,
  approved,
  chooseCandidate,
  defineBackend,
  DoesNotFitError,
  GateInputError,
  runBackendAgreement,
} from '../../../src/core.ts'
import { choiceHeadline, choiceView } from '../../../src/diagnose/choose/view.ts'
import { terminalView } from '../../../src/report/terminal.ts'
import { EVERY_TASK } from '../../support/every-task.ts'
import { scratch } from '../../support/project.ts'
import { writeTinyLlama } from '../../support/tiny-llama.ts'
import { KNOWN, QUESTIONS, toyAbilities } from '../../support/toy-chat.ts'

const onFile = (name: string, file: string, abilities: Abilities) =>
  defineBackend({ name, identity: () => ({ files: [file] }), open: () => abilities })
const sized = (name: string, bytes: number, abilities: Abilities) =>
  onFile(name, join(scratch({ 'weights.bin': name.padEnd(bytes) }), 'weights.bin'), abilities)

const cases = Array.from({ length: 60 }, (_, at) => String(at))
/** Its error on case n is n / 59 of `most`. */
const off = (most: number): Abilities => ({
  classify: ({ state }) => [0.8 - (most * Number(state)) / 59, 0.2 + (most * Number(state)) / 59],
})
const choose = (candidates: unknown, more = {}) =>
  chooseCandidate({ reference: sized('fp32', 900, off(0)), candidates, cases, options: ['a', 'b'], ...more } as never)

test.for(EVERY_TASK)('$name: the smallest that passes, from one run of the reference', async ({ options, model }) => {
  const [asked, close] = [vi.fn(), vi.fn()]
  const reference = sized('reference', 900, { ...model(asked), close })
  const broken = model(() => 'broken')
  const candidates = [sized('large', 300, model()), sized('small', 100, broken), sized('middle', 200, model())]
  const result = await chooseCandidate({ reference, candidates, ...options() })
  expect(result).toMatchObject({
    best: 'middle',
    reference: { bytes: 900, ms: expect.any(Number) },
    rows: [
      { name: 'large', bytes: 300, pass: true, ms: expect.any(Number) },
      { name: 'small', bytes: 100, pass: false },
      { name: 'middle', bytes: 200, pass: true },
    ],
  })
  expect(close).toHaveBeenCalledOnce()
  const calls = asked.mock.calls.length
  const alone = await runBackendAgreement({ reference, candidate: candidates[2], ...options() })
  expect(asked).toHaveBeenCalledTimes(2 * calls)
  expect(result.rows[2].measured).toEqual(alone.measured)
  expect(terminalView(choiceView(result))).toMatch(/✗ +small[^]*✓ best +middle[^]*✓ +large[^]*reference/)
})

test('chat: the reference writes each reply once, and its rows leave no file behind', async () => {
  const [abilities, temporary] = [toyAbilities(), scratch()]
  const chat = vi.fn(abilities.chat)
  const wrong = toyAbilities({ knows: { ...KNOWN, 'Shop?': { 'Bye.': 12 } } })
  const options = { task: 'chat', cases: QUESTIONS, reference: sized('f16', 900, { ...abilities, chat }) } as const
  const candidates = [sized('q2', 100, wrong), sized('q8', 200, toyAbilities())]
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('TMPDIR', temporary)
  expect(await chooseCandidate({ ...options, candidates })).toMatchObject({
    best: 'q8',
    rows: [{ pass: false }, { ms: expect.any(Number), result: { checked: QUESTIONS.length } }],
  })
  expect(chat).toHaveBeenCalledTimes(QUESTIONS.length)
  expect(readdirSync(temporary)).toEqual([])
})

test('each figure has its interval', async () => {
  const limits = { maxError: 0.05, maxMeanKl: 0.01, maxFlipRate: 0 }
  const result = await choose([sized('int8', 200, off(0.1))], { limits })
  expect(result).toMatchObject({ best: null, limits })
  const [{ intervals, measured }] = result.rows
  const kls = cases.map((at) => {
    const gap = (0.1 * Number(at)) / 59
    return 0.8 * Math.log(0.8 / (0.8 - gap)) + 0.2 * Math.log(0.2 / (0.2 + gap))
  })
  const mean = measured.maxMeanKl!
  const reach = (1.96 * Math.hypot(...kls.map((kl) => kl - mean))) / kls.length
  expect(intervals).toMatchObject({
    maxMeanKl: [expect.closeTo(mean - reach, 3), expect.closeTo(mean + reach, 3)],
    maxError: [expect.closeTo(0.097, 2), null],
    maxFlipRate: [0, expect.closeTo(1 - 0.025 ** (1 / 60), 4)],
  })
  expect(terminalView(choiceView(result))).toMatch(/0\.1 \(0\.09\d or more\)/)
})

test.for([
  [0.01, true],
  [0.02, false],
] as const)('under a limit of %d, the note of a narrow pass is %s', async ([maxMeanKl, isNarrow]) => {
  const { best, notes } = await choose([sized('int8', 200, off(0.1))], { limits: { maxError: false, maxMeanKl } })
  expect(best).toBe('int8')
  expect(notes.filter((note) => note.includes('crosses the limit'))).toHaveLength(isNarrow ? 1 : 0)
})

test('a pattern lists files, without the reference, a repeat or a later part', async () => {
  const names = ['a.gguf', 'ref.gguf', 'deep/er/b.gguf', 'c-00001-of-00002.gguf', 'c-00002-of-00002.gguf', 'd.txt']
  const folder = scratch(Object.fromEntries(names.map((name) => [name, name])))
  const backendFor = (file: string) => onFile(file.slice(folder.length + 1), file, off(0))
  const result = await choose([join(folder, '**', '*.gguf'), join(folder, 'a.gguf')], {
    reference: backendFor(join(folder, 'ref.gguf')),
    backendFor,
  })
  expect(result.rows.map(({ name }) => name)).toEqual(['a.gguf', 'c-00001-of-00002.gguf', join('deep', 'er', 'b.gguf')])
  expect(result).toMatchObject({
    best: 'a.gguf',
    notes: expect.arrayContaining([expect.stringMatching(/is the reference/)]),
  })
})

test("a server's name is no path, and goes to backendFor as it is", async () => {
  const names = ['llama-server:q8.gguf', 'http://127.0.0.1:1/v1?key#q4']
  const { rows } = await choose(names, { backendFor: (name) => sized(name, 100, off(0)) })
  expect(rows.map(({ name }) => name)).toEqual(names)
})

test('a candidate that cannot open is red, one with no file comes last, and the others are still judged', async () => {
  const dead = defineBackend({ name: 'dead', open: () => Promise.reject(new Error('no such operator')) })
  const result = await choose([dead, defineBackend({ name: 'server', open: () => off(0) }), sized('int8', 200, off(0))])
  expect(result).toMatchObject({ best: 'int8', rows: [{ pass: false }, { pass: true, bytes: null }, { pass: true }] })
  expect(result.rows[0].result.checks[0].message).toContain('no such operator')
  expect(result.notes.join()).toContain('the size of server is not known')
})

test('a difference in the files is told, also of a candidate that passes', async () => {
  const keys = { 'tokenizer.chat_template': ['string', '{{ messages }}'] } as const
  const [ours, theirs] = [join(scratch(), 'a.gguf'), join(scratch(), 'b.gguf')]
  const result = await choose([onFile('q8', await writeTinyLlama(theirs, { keys }), off(0.001))], {
    reference: onFile('f16', await writeTinyLlama(ours), off(0)),
  })
  expect(result).toMatchObject({ best: 'q8', rows: [{ differences: [{ where: 'tokenizer.chat_template' }] }] })
  expect(result.notes).toContain('its files differ beyond quantization, in tokenizer.chat_template')
})

test('at one size, sound files come first and then the better figure, and a difference stands beside the best', async () => {
  const llama = async (name: string, error: number, base = 100_000) =>
    onFile(
      name,
      await writeTinyLlama(join(scratch(), 'a.gguf'), { keys: { 'llama.rope.freq_base': ['f32', base] } }),
      off(error),
    )
  const [reference, damaged] = [await llama('f16', 0), await llama('damaged', 0.001, 10)]
  const result = await choose([damaged, await llama('worse', 0.003), await llama('better', 0.002)], { reference })
  expect(result.best).toBe('better')
  expect(result.notes[0]).toMatch(/^damaged passes, but is not chosen/)
  const alone = await choose([damaged], { reference })
  expect(terminalView(choiceView(alone))).toContain('✓ best, files differ')
  expect(choiceHeadline(alone)).toMatch(/is damaged, but its files differ .*freq_base/)
})

test('a candidate that refuses cases is not the best, unless maxSkipRate accepts that', async () => {
  const short = sized('short', 100, {
    classify(input, ...rest) {
      if (Number(input.state) > 55) throw new DoesNotFitError('too long')
      return off(0).classify!(input, ...rest)
    },
  })
  const candidates = [short, sized('whole', 200, off(0))]
  const result = await choose(candidates)
  expect(result).toMatchObject({
    best: 'whole',
    rows: [{ pass: true, blocked: expect.stringContaining('refused 4') }, {}],
  })
  expect(choiceHeadline(await choose([short]))).toBe('Every candidate that passes is blocked')
  expect((await choose(candidates, { maxSkipRate: 0.1 })).best).toBe('short')
})

test('candidates of one name go by their paths', async () => {
  const folder = scratch({ 'q8/model.bin': 'large', 'q4/model.bin': 'a' })
  const paths = ['q8', 'q4'].map((name) => join(folder, name, 'model.bin'))
  const backendFor = (file: string) => onFile('model.bin', file, off(0))
  expect((await choose(paths, { backendFor })).best).toBe(paths[1])
  expect((await choose(paths.map(backendFor))).best).toBe(paths[1])
})

test('a latency limit times the reference itself, for every candidate', async () => {
  const classify = vi.fn(off(0).classify)
  const counts: number[] = []
  const candidate = (name: string) =>
    sized(name, 100, { ...off(0), close: () => void counts.push(classify.mock.calls.length) })
  await choose([candidate('a'), candidate('b')], {
    reference: sized('fp32', 900, { classify }),
    maxLatencyRatio: 1000,
    latencyBudget: 200,
  })
  expect(counts[1]).toBeGreaterThan(counts[0] + 4)
})

test('approved answers serve as the reference, and are never written', async () => {
  const path = join(scratch(), 'answers.jsonl')
  const candidates = [sized('bad', 100, off(0.3)), sized('good', 200, off(0))]
  const reference = approved(path, { update: true })
  await runBackendAgreement({ reference, candidate: candidates[1], cases, options: ['a', 'b'] })
  expect(await choose(candidates, { reference: approved(path, { update: false }) })).toMatchObject({ best: 'good' })
  await expect(choose(candidates, { reference })).rejects.toThrow('it approves no answers')
})

test.for<[unknown, object, RegExp]>([
  [[], {}, /candidates/],
  ['absent/*.onnx', {}, /no file matches/],
  [['absent.onnx'], {}, /absent\.onnx/],
  ['hf:a/b/*.gguf', {}, /a pattern cannot list/],
  ['model.pt', {}, /no \.onnx or \.gguf file/],
  ['model.pt', { candidate: 1 }, /in place of candidate/],
  ['model.pt', { backendFor: () => 1 }, /what backendFor returns/],
  ['model.pt', { backendFor: () => sized('a', 1, off(0)), limit: {} }, /"limit"/],
  ['model.pt', { backendFor: () => sized('a', 1, {}) }, /with a, the candidate .* lacks/],
])('misuse is refused: %j %#', async ([candidates, more, cause]) => {
  const choosing = choose(candidates, more)
  await expect(choosing).rejects.toThrow(cause)
  await expect(choosing).rejects.toBeInstanceOf(GateInputError)
})
