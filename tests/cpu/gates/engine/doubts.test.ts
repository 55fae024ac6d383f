import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { gateOutput } from '../../../../src/cli/gate-output.ts'
import { openaiCompatible, python, runBackendAgreement, runLongContextRecall } from '../../../../src/core.ts'
import { agreementGate } from '../../../../src/gates/agreement/gate.ts'
import type { GateResult } from '../../../../src/gates/engine/result.ts'
import { sameModel } from '../../../../src/gates/engine/same-model.ts'
import { backend, seededCases, seededClassifier, shift } from '../../../support/classifiers.ts'
import { EVERY_TASK } from '../../../support/every-task.ts'
import { scratch } from '../../../support/project.ts'
import { seesLast } from '../recall/scripted.ts'

afterEach(() => void vi.unstubAllEnvs())

const kinds = ({ blockers = [] }: GateResult) => blockers.map(({ kind }) => kind)

/** Whatever it is asked, it repeats its first output. */
function stuck(abilities: any) {
  const name = Object.keys(abilities).at(-1)!
  let first: any
  const repeat = (input: unknown) => (first ??= abilities[name](input))
  return { ...abilities, [name]: name === 'scoreTokens' ? (tokens) => tokens.map(() => repeat(tokens)[0]) : repeat }
}
const [reads, ignores] = [(abilities: any) => abilities, stuck]

describe.each(EVERY_TASK)('$name', ({ name, options, model: abilities }) => {
  const gate = (reference, candidate) => runBackendAgreement({ ...options(), reference, candidate } as never)
  const model = (change: typeof reads) => backend('model', change(abilities()))

  test('two sound models raise no doubt, and one on both sides does', async () => {
    expect(await gate(model(reads), model(reads))).toSatisfy((result: GateResult) => result.pass && !result.blockers)
    const one = model(reads)
    expect(kinds(await gate(one, one))).toEqual(['sameModel'])
  })

  test('a model that ignores its input is named', async () => {
    const { pass, notes } = await gate(model(reads), model(ignores))
    expect([pass, notes.join()]).toEqual([false, expect.stringContaining('the candidate gave the same output')])
    const both = gate(model(ignores), model(ignores))
    // Vectors that are all alike are no reference at all.
    if (name === 'embed') await expect(both).rejects.toMatchObject({ name: 'GateInputError' })
    else expect(await both).toMatchObject({ pass: true, blockers: [{ kind: 'constantOutputs' }] })
  })
})

test.each<[string, [string, number][], boolean]>([
  [
    'an even split, over any number of options',
    [
      ['a', 2],
      ['b', 2],
      ['c', 3],
      ['d', 3],
    ],
    true,
  ],
  ['one case', [['a', 2]], false],
  [
    'one case, given twice',
    [
      ['a', 2],
      ['a', 2],
    ],
    false,
  ],
  [
    'cases that mostly have no peer',
    [
      ['a', 2],
      ['b', 2],
      ['c', 3],
      ['d', 4],
      ['e', 5],
    ],
    false,
  ],
])('outputs of one size are held against each other: %s', async (_, rows, constant) => {
  const even = () => backend('even', { classify: ({ options }) => options.map(() => 1 / options.length) })
  const cases = rows.map(([state, count]) => ({ state, options: ['v', 'w', 'x', 'y', 'z'].slice(0, count) }))
  const result = await runBackendAgreement({ reference: even(), candidate: even(), cases })
  expect(kinds(result)).toEqual(constant ? ['constantOutputs'] : [])
})

describe('one model on both sides', () => {
  const cases = seededCases(4)
  const isSame = async (reference, candidate, more = {}) =>
    kinds(await runBackendAgreement({ reference, candidate, cases, ...more })).includes('sameModel')

  test('goes by the files, the runtime and the settings, and not by names', async () => {
    const folder = scratch({ 'a.bin': 'weights', 'copy.bin': 'weights', 'b.bin': 'WEIGHTS' })
    const model = (file: string, more = {}) => ({
      ...seededClassifier(file),
      identity: () => ({ runtime: 'one 1.0', files: [join(folder, file)], settings: { threads: 1 }, ...more }),
    })
    expect(await isSame(model('a.bin'), model('a.bin'))).toBe(true)
    expect(await isSame(model('a.bin'), model('copy.bin'))).toBe(true)
    expect(await isSame(model('a.bin'), model('a.bin', { settings: { threads: 1, device: 'cpu' } }))).toBe(true)

    expect(await isSame(model('a.bin'), model('b.bin'))).toBe(false)
    expect(await isSame(model('absent'), model('missing'))).toBe(false)
    expect(await isSame(model('a.bin'), model('a.bin', { runtime: 'one 1.1' }))).toBe(false)
    expect(await isSame(model('a.bin'), model('a.bin', { settings: { threads: 2 } }))).toBe(false)
    const unstated = { files: [], settings: {} }
    expect(await isSame(model('a.bin', unstated), model('b.bin', unstated))).toBe(false)
  })

  test('under two settings that change no output is noted', async () => {
    const folder = scratch({ 'a.bin': 'weights', 'b.bin': 'WEIGHTS' })
    const model = (file: string, threads: number, by = 0) => {
      const seeded = seededClassifier(file)
      const open = async (context) => {
        const { classify } = (await seeded.open(context)) as any
        return { classify: (input) => (by ? shift(classify(input), by) : classify(input)) }
      }
      return { name: file, open, identity: () => ({ files: [join(folder, file)], settings: { threads } }) }
    }
    const notes = async (candidate) =>
      (await runBackendAgreement({ reference: model('a.bin', 1), candidate, cases })).notes.join()
    expect(await notes(model('a.bin', 2))).toContain('both sides run one model file')
    expect([await notes(model('a.bin', 2, 0.001)), await notes(model('b.bin', 2))]).toEqual(['', ''])
  })

  test('is sound on two devices, with batchSize, against a recording and under a wrapper that changes it', async () => {
    const one = { ...seededClassifier('one'), identity: () => ({ settings: { model: 'one' } }) }
    const wrapped = (change) => ({ ...one, open: async (context) => change(await one.open(context), context) })
    const placed = wrapped((abilities, { device }) => ({ ...abilities, device: { ...device, name: 'a device' } }))
    vi.stubEnv('GPU_TEST', '1').stubEnv('GPU_DEVICE', 'hardware')
    expect(await isSame(placed, placed)).toBe(true)
    expect(await isSame(placed, placed, { gpu: true })).toBe(false)
    expect(await isSame(one, one, { batchSize: 2 })).toBe(false)
    expect(
      await isSame(
        wrapped((abilities) => ({ ...abilities, replayed: true })),
        one,
      ),
    ).toBe(false)
    expect(
      await isSame(
        one,
        wrapped(({ classify }) => ({ classify: (input) => shift(classify(input), 0.001) })),
      ),
    ).toBe(false)
  })

  test('is one server under two names, and not one script in two environments', async () => {
    const same = async (a, b) =>
      Boolean(await sameModel({ backend: a, abilities: {} }, { backend: b, abilities: {} }, true))
    const server = (name: string, model = 'm') => openaiCompatible({ baseUrl: 'http://127.0.0.1:9/v1', model, name })
    expect(await same(server('F16'), server('Q4'))).toBe(true)
    expect(await same(server('F16'), server('Q4', 'other'))).toBe(false)
    const at = (baseUrl: string) => openaiCompatible({ baseUrl, model: 'm' })
    expect(await same(server('F16'), at('http://localhost:9/v1/'))).toBe(true)
    expect(await same(server('F16'), at('http://localhost:10/v1'))).toBe(false)
    const script = join(scratch({ 'model.py': '' }), 'model.py')
    expect(await same(python({ script }), python({ script }))).toBe(true)
    expect(await same(python({ script, env: { BITS: '16' } }), python({ script, env: { BITS: '4' } }))).toBe(false)
  })

  test('is noticed in recall', async () => {
    const one = seesLast(5000)
    const recall = (reference) => runLongContextRecall({ backend: one, reference, lengths: [1000], depths: [1] })
    expect(kinds(await recall(one))).toEqual(['sameModel'])
    expect(kinds(await recall(seesLast(5000)))).toEqual([])
  })

  test("is a command's warning, and fails it in release mode", async () => {
    const one = seededClassifier('one')
    const result = await runBackendAgreement({ reference: one, candidate: one, cases })
    vi.stubEnv('MODEL_GATES_RELEASE', '')
    expect(gateOutput(result, agreementGate)).toMatchObject({
      pass: true,
      warnings: [expect.stringContaining('same model')],
    })
    vi.stubEnv('MODEL_GATES_RELEASE', '1')
    expect(gateOutput(result, agreementGate)).toMatchObject({
      pass: false,
      failure: expect.stringContaining('same model'),
    })
  })
})

test.for([
  ['cuda', 'cpu', false],
  ['gpu', 'software', false],
  ['gpu', 'hardware', true],
  ['cpu', 'cpu', true],
] as const)("a command's release with device %s, on %s, passes: %s", async ([device, kind, passes]) => {
  vi.stubEnv('MODEL_GATES_RELEASE', '1')
  vi.stubEnv('GPU_DEVICE', kind)
  const seeded = seededClassifier('candidate')
  const open = async (context) => ({ ...(await seeded.open(context)), device: { kind, name: 'mine' } })
  const sides = { reference: seededClassifier('reference'), candidate: { name: 'candidate', device, open } }
  const { pass, failure } = gateOutput(await runBackendAgreement({ ...sides, cases: seededCases(4) }), agreementGate)
  expect([pass, failure!.includes('not on a hardware GPU')]).toEqual([passes, !passes])
})
