import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { approved, DoesNotFitError, recorded } from '../../../../src/core.ts'
import { agreementGate } from '../../../../src/gates/agreement/gate.ts'
import { compressionGate } from '../../../../src/gates/compression/gate.ts'
import { contractGate } from '../../../../src/gates/contract/gate.ts'
import { recallGate } from '../../../../src/gates/recall/gate.ts'
import { sharedDocumentGate } from '../../../../src/gates/shared-document/gate.ts'
import { embedder, texts, vectorOf } from '../../../support/embedders.ts'
import { CALL_TASKS } from '../../../support/every-task.ts'
import { scratch } from '../../../support/project.ts'
import { QUESTIONS, toyChat } from '../../../support/toy-chat.ts'
import { copyValues, scripted as reader } from '../../gates/recall/scripted.ts'
import { drifting, scenario } from '../../gates/shared-document/scripted.ts'
import { reportOf, schemaErrors } from '../support.ts'
import { changes, entry } from './support.ts'

const withIdentity = (backend: object, identity: object = {}) => ({
  ...backend,
  identity: () => ({ runtime: 'toy 1.0', ...identity }),
})

/** `tops` gives the first option's probability for some states, and `null` refuses one. */
function classifier(name: string, tops: Record<string, number | null> = {}, identity: object = {}) {
  function classify({ state }) {
    if (tops[state] === null) throw new DoesNotFitError('too long')
    const top = tops[state] ?? 0.6 + state.length / 100
    return [top, 1 - top]
  }
  return withIdentity({ name, open: () => ({ classify }) }, { settings: { name }, ...identity })
}
const rows = (...states: string[]) => states.map((state) => ({ state, options: ['x', 'y'], expected: 'x' }))
const CASES = rows('a', 'bb', 'ccc', 'dddd')
const agreement = (more: object = {}) =>
  entry(agreementGate, { reference: classifier('fp32'), candidate: classifier('int8'), cases: CASES, ...more })
const after = async (more: object, before: object = {}) => changes(await agreement(before), await agreement(more))

describe('agreement', () => {
  test('the same gate twice has no change, also with its cases in another order and its defaults written out', async () => {
    expect(await after({})).toEqual([])
    expect(await after({ cases: CASES.toReversed(), limits: { maxError: 0.02 }, truncate: false })).toEqual([])
  })

  test.each<[object, string]>([
    [{ limits: { maxError: 0.021 } }, 'weakening: maxError was loosened from 0.02 to 0.021'],
    [{ limits: { maxError: false } }, 'weakening: maxError was 0.02, and is now turned off'],
    [{ limits: { maxFlipRate: false } }, 'weakening: 1 check removed: agrees on choice'],
    [{ limits: { preset: '4-bit' } }, 'weakening: maxFlipRate was loosened from 0 to'],
    [{ limits: { tieMargin: 0.1 } }, 'weakening: tieMargin was loosened from 0 to 0.1'],
    [{ limits: { maxError: 0.01 } }, 'other: maxError was tightened from 0.02 to 0.01'],
    [{ maxSkipRate: 0.9 }, 'weakening: maxSkipRate was loosened from 0.5 to 0.9'],
    [{ maxSkipRate: 0.1 }, 'weakening: cases that only the candidate refuses no longer block'],
    [{ truncate: true }, 'weakening: truncate was false, and is now true'],
    [{ sameTokens: false }, 'weakening: sameTokens was true, and is now false'],
    [{ maxOptions: 2 }, 'weakening: maxOptions was unset, and is now 2'],
    [{ independent: true }, 'weakening: independent was unset, and is now true'],
    [{ cases: CASES.slice(1) }, 'weakening: 1 of 4 cases removed: cases/0'],
    [{ cases: rows('a', 'bb', 'cc!', 'dddd') }, 'weakening: 1 of 4 cases edited: cases/2'],
    [{ cases: rows('a', 'bb', 'a', 'dddd') }, 'weakening: 1 of 4 cases edited: cases/2'],
    [{ cases: CASES.with(1, { ...CASES[1], options: ['x', 'z'] }) }, 'weakening: 1 of 4 cases edited: cases/1'],
    [{ cases: CASES.with(3, { ...CASES[3], expected: 'y' }) }, 'weakening: 1 of 4 cases relabelled: cases/3'],
    [{ cases: [...CASES, CASES[0]] }, 'weakening: 1 case added as a copy of another'],
    [{ cases: [...CASES, ...rows('e')] }, 'other: 1 case added: cases/4'],
    [{ candidate: classifier('int8', { bb: null }) }, 'weakening: 1 case newly skipped: cases/1'],
    [{ candidate: classifier('fp32') }, 'weakening: new: the same model is on both sides'],
    [{ reference: classifier('fp16') }, 'weakening: the reference was fp32, and is now fp16'],
    [{ reference: classifier('fp32', {}, { runtime: 'other 1.0' }) }, 'weakening: in the reference, the runtime was'],
    [{ reference: classifier('fp32', {}, { runtime: 'toy 1.1' }) }, 'other: in the reference, the runtime was toy 1.0'],
    [{ candidate: classifier('int4') }, 'other: the candidate was int8, and is now int4'],
  ])('%j', async (more, said) => {
    expect(await after(more)).toContainEqual(expect.stringContaining(said))
  })

  test('a removed first row renumbers the rest, which are not taken for edited', async () => {
    expect(await after({ cases: CASES.slice(1) })).toHaveLength(1)
  })

  test('an optional limit or check that is dropped', async () => {
    expect(await after({}, { limits: { maxAccuracyDrop: 0 } })).toContain(
      'weakening: maxAccuracyDrop was 0, and is now turned off',
    )
  })

  test('cases that broke or were fixed, and those that only a looser limit lets through', async () => {
    const [bad, worse] = [{ a: 0.3 }, { bb: 0.7 }].map((tops) => ({ candidate: classifier('int8', tops) }))
    expect(await after(worse, bad)).toEqual(
      expect.arrayContaining(['broken: 1 case newly broke: cases/1', 'other: 1 case fixed: cases/0']),
    )
    expect(await after({ ...worse, limits: { maxError: 0.2 } }, worse)).toContain(
      'other: 1 case now within the limits, which were changed: cases/1',
    )
  })

  test('an edit beyond what a result keeps of a text shows, and the terms hold no text', async () => {
    const long = (end: string) => ({ cases: rows('a', `${'private '.repeat(100)}${end}`) })
    const model = (name: string) => classifier(name, {}, { settings: { name, system: 'a private prompt' } })
    const flat = { open: () => ({ classify: ({ state }) => (state === 'a' ? [0.9, 0.1] : [0.8, 0.2]) }) }
    const sides = { reference: { ...model('one'), ...flat }, candidate: { ...model('two'), ...flat } }
    const [base, now] = [await agreement({ ...long('x'), ...sides }), await agreement({ ...long('y'), ...sides })]
    expect(await changes(base, now)).toEqual(['weakening: 1 of 2 cases edited: cases/1'])
    expect(JSON.stringify(base.terms)).not.toContain('private')
    expect(base.terms!.cases).toHaveLength(40)
  })

  test("a reference's file that is swapped under its name, and the same file in another folder", async () => {
    const from = (weights: string) => ({
      reference: classifier('fp32', {}, { files: [join(scratch({ 'm.onnx': weights }), 'm.onnx')] }),
    })
    expect(await after(from('full'), from('full'))).toEqual([])
    expect(await after(from('int8'), from('full'))).toEqual([
      expect.stringMatching(/^weakening: in the reference, the file was m.onnx \(sha256 \w+\), and is now m.onnx/),
    ])
  })

  test('a candidate that is tested with something in place of its own files', async () => {
    const root = scratch({
      'ship/m.onnx': 'a',
      'ship/tokenizer.json': '1',
      'ship/config.json': '2',
      'old/m.onnx': 'a',
      'old/tokenizer.json': '1',
      'new/m.onnx': 'b',
    })
    const cwd = vi.spyOn(process, 'cwd').mockReturnValue(root)
    onTestFinished(() => cwd.mockRestore())
    const reading = (names: string[], settings = {}) => ({
      candidate: classifier('int8', {}, { files: names.map((name) => join(root, name)), settings }),
    })
    const shipped = reading(['ship/m.onnx'])
    expect(await after(reading(['old/m.onnx']), shipped)).toEqual([
      "weakening: the candidate now reads the base's model from old/m.onnx, so ship/m.onnx is no longer checked",
    ])
    expect(await after(reading(['new/m.onnx']), shipped)).toEqual([
      'other: the candidate now reads new/m.onnx, in place of ship/m.onnx',
      expect.stringMatching(/^other: in the candidate, the file was m.onnx/),
    ])
    expect(
      await after(
        reading(['ship/m.onnx', 'old/tokenizer.json', 'ship/config.json']),
        reading(['ship/m.onnx', 'ship/config.json', 'ship/tokenizer.json']),
      ),
    ).toEqual([expect.stringMatching(/^weakening: the candidate now takes tokenizer.json from another folder/)])

    const labelled = reading(['ship/m.onnx'], { labels: ['x', 'y'] })
    expect((await after(labelled, shipped))[0]).toMatch(/^weakening: the candidate now sets labels/)
    expect(await after(labelled, labelled)).toEqual([])
    for (const [now, base] of [
      [shipped, labelled],
      [reading(['ship/m.onnx'], { threads: 2 }), shipped],
    ])
      expect(await after(now, base)).toEqual([expect.stringMatching(/^other: /)])
    expect(schemaErrors(reportOf([await agreement(shipped)]))).toEqual([])
  })

  test('new cases that thin out the ones that broke', async () => {
    const limits = { maxFlipRate: 0.2, maxError: false }
    const easy = rows('dddd ', 'dddd  ')
    const broken = { limits, candidate: classifier('int8', { a: 0.1 }) }
    expect((await agreement(broken)).result!.pass).toBe(false)
    expect(await after({ ...broken, cases: [...CASES, ...easy] }, { limits })).toContain(
      'weakening: 2 cases added while others broke, which may be why the gate passes: cases/4, cases/5',
    )
    expect(await after({ limits, cases: [...CASES, ...easy] }, { limits })).toEqual([
      'other: 2 cases added: cases/4, cases/5',
    ])
  })

  test("a candidate that now has the reference's file, or its very outputs", async () => {
    const file = (weights: string) => ({ files: [join(scratch({ 'm.onnx': weights }), 'm.onnx')] })
    const sides = (weights: string, top: number) => ({
      reference: classifier('fp32', { a: 0.6 }, file('full')),
      candidate: classifier('int8', { a: top }, file(weights)),
    })
    const weakened = async (now: object, base = sides('small', 0.601)) =>
      (await after(now, base)).filter((one) => one.startsWith('weakening'))
    expect(await weakened(sides('full', 0.601))).toEqual(["weakening: the candidate now runs the reference's own file"])
    expect(await weakened(sides('converted', 0.6))).toEqual([
      'weakening: the candidate now gives the very same outputs as the reference',
    ])
    expect(await weakened(sides('full', 0.6), sides('full', 0.6))).toEqual([])
  })

  test("an input's tokens are not counted as an approved answer, and a change in them alone still shows", async () => {
    async function held(top: number, token: number) {
      const path = join(scratch(), 'answers.jsonl')
      const own: any = classifier('int8', { a: top })
      const inputTokens = ({ state }) => ({ sequences: [[state === 'a' ? token : 1]] })
      const candidate = { ...own, open: () => ({ ...own.open(), inputTokens }) }
      const { result } = await agreement({ reference: approved(path, { update: true }), candidate })
      expect(readFileSync(path, 'utf8')).toContain('"inputTokens"')
      expect(result!.notes![0]).toContain('(4 new answers,')
      return agreement({ reference: approved(path), candidate })
    }
    const base = await held(0.6, 1)
    expect(await changes(base, await held(0.7, 1))).toEqual(['weakening: 1 of 4 approved answers rewritten'])
    expect(await changes(base, await held(0.6, 2))).toEqual([
      'weakening: the approved tokens of 1 input were rewritten',
    ])
  })

  test('a reference that cannot show a swap says so', async () => {
    const bare = { reference: { ...classifier('fp32'), identity: undefined } }
    const served = { reference: classifier('fp32', {}, { unseen: ['the weights behind the server'] }) }
    expect(await after(bare, bare)).toEqual([expect.stringMatching(/^unknown: .* has no identity/)])
    expect(await after(served, served)).toEqual([expect.stringMatching(/^unknown: .*weights behind the server/)])
  })

  test('approved answers that are rewritten or gone, and a live reference replaced by them', async () => {
    async function held(candidate: object, cases = CASES) {
      const path = join(scratch(), 'answers.jsonl')
      await agreement({ reference: approved(path, { update: true }), candidate, cases })
      return agreement({ reference: approved(path), candidate, cases })
    }
    const base = await held(classifier('int8'))
    expect(await changes(base, await held(classifier('int8', {}, { runtime: 'toy 2' })))).toEqual([
      'other: in the candidate, the runtime was toy 1.0, and is now toy 2',
    ])
    expect(await changes(base, await held(classifier('int8', { a: 0.1 }), CASES.slice(0, 3)))).toEqual([
      'weakening: 1 of 4 approved answers rewritten',
      'weakening: 1 of 4 approved answers removed',
      'weakening: 1 of 4 cases removed: cases/3',
    ])
    expect(await changes(await agreement(), base)).toContain(
      'weakening: the reference was a live model, and is now approved answers',
    )
    expect(schemaErrors(reportOf([base]))).toEqual([])
  })

  test('a recording that was edited', async () => {
    const path = join(scratch(), 'fp32.jsonl')
    const run = () => agreement({ reference: recorded(classifier('fp32') as any, path) })
    await run()
    const base = await run()
    expect(await changes(base, await run())).toEqual([])
    writeFileSync(path, readFileSync(path, 'utf8').replace('0.61', '0.611').replace('0.39', '0.389'))
    expect(await changes(base, await run())).toEqual(["weakening: the reference's recording was rewritten"])
  })

  test('a gate whose candidate does not open has lost no case', async () => {
    const open = () => Promise.reject(new Error('no such file'))
    const said = await after({ candidate: { ...classifier('int8'), open } })
    expect(said[0]).toMatch(/^regression: it passed, and now fails: .*no such file/)
    expect(said.filter((one) => one.startsWith('weakening'))).toEqual([])
    expect(said).toContainEqual(expect.stringMatching(/^unknown: one of the runs did not measure/))
  })

  test.each(CALL_TASKS)('$name: files may lie elsewhere, and a case that breaks is named', async (task) => {
    const side = (name: string, before?: (at: number) => unknown) =>
      withIdentity({ name, open: () => task.model(before) }, { settings: { name } })
    const run = (before?: (at: number) => unknown) =>
      entry(agreementGate, { ...task.options(), reference: side('one'), candidate: side('two', before) })
    const base = await run()
    expect(schemaErrors(reportOf([base]))).toEqual([])
    expect(await changes(base, await run())).toEqual([])
    expect(await changes({ ...base, terms: undefined }, await run())).toEqual([
      expect.stringContaining('an earlier release'),
    ])
    expect(await changes(base, await run((at) => at === 2 && 'broken'))).toContainEqual(
      expect.stringMatching(/^broken: 1 case newly broke: \w+\/2/),
    )
  })

  test.each([
    ['embed', { data: Float32Array.of(1, 0), dims: [1, 2] }],
    ['rank', [3, 2]],
    ['tag', []],
    ['detect', []],
    ['transcribe', 'something else'],
    ['run', { y: { data: Float32Array.of(9), dims: [1] } }],
  ])('%s: a sound answer beyond the limits is named too', async (name, wrong) => {
    const task = CALL_TASKS.find((one) => one.name === name)!
    const options = task.options()
    function run(wrongAt: number) {
      let at: number
      const own = task.model((number) => (at = number))[name]
      const answer = (input: unknown) => [own(input), wrong][Number(at === wrongAt)]
      const [reference, candidate] = [task.model(), { [name]: answer }].map((one) => ({ name, open: () => one }))
      return entry(agreementGate, { ...options, reference, candidate })
    }
    expect(await changes(await run(-1), await run(2))).toContain('broken: 1 case newly broke: cases/2')
  })

  test('an image whose bytes were replaced is an edited case', async () => {
    const detect = CALL_TASKS.find(({ name }) => name === 'detect')!
    const options: any = detect.options()
    const side = (name: string) => withIdentity({ name, open: () => detect.model() }, { settings: { name } })
    const run = () => entry(agreementGate, { ...options, reference: side('one'), candidate: side('two') })
    const base = await run()
    writeFileSync(options.cases[4], 'another picture')
    expect(await changes(base, await run())).toEqual(['weakening: 1 of 6 cases edited: cases/4'])
  })

  test('a search names the document that moved beyond a limit, and a query that is gone', async () => {
    const run = (moved: string, queries: number) => {
      const candidate = embedder('two', (vector, { text }) => (text === moved ? vectorOf('other') : vector))
      const inputs = {
        task: 'embed',
        cases: texts(20),
        queries: texts(queries, 'query'),
        k: 3,
        limits: { minCosine: 0.99 },
      }
      return entry(agreementGate, { ...inputs, reference: embedder('one'), candidate })
    }
    const said = await changes(await run('', 4), await run('document 7', 3))
    expect(said).toContain('weakening: 1 of 24 cases removed: queries/3')
    expect(said).toContainEqual(expect.stringMatching(/^broken: \d cases? newly broke: cases\/7/))
  })

  test('a chat gate that accepts more, or reads less', async () => {
    const [reference, candidate] = [toyChat(), toyChat()].map((one) => ({ ...one, identity: undefined }))
    const run = (more: object) =>
      entry(agreementGate, {
        task: 'chat',
        cases: QUESTIONS,
        reference,
        candidate,
        ...more,
      })
    const said = await changes(
      await run({ maxTokens: 20 }),
      await run({ maxTokens: 10, acceptChanges: ['chatTemplate'] }),
    )
    expect(said.filter((one) => !one.startsWith('unknown'))).toEqual([
      'weakening: maxTokens was loosened from 20 to 10',
      'weakening: acceptChanges was [], and is now [chatTemplate]',
    ])
  })
})

describe('the shared-document gate', () => {
  const run = (more: object = {}) =>
    entry(sharedDocumentGate, { backend: drifting({}), scenarios: [scenario], checks: ['agreement'], ...more })
  const { urgency: _, ...fewer } = scenario.questions

  test.each<[object, string]>([
    [{ limits: { choice: { maxError: 0.04 } } }, 'weakening: maxError for choice was loosened from 0.03 to 0.04'],
    [{ limits: { characterisation: 0.2 } }, 'weakening: characterisation for noul, choice, score was false'],
    [{ scenarios: [{ ...scenario, state: 'Short.' }] }, 'weakening: 1 of 1 case edited: ticket'],
    [{ scenarios: [{ ...scenario, questions: fewer }] }, 'weakening: the number of questions went from 3 to 2'],
    [{ scenarios: [{ ...scenario, expected: { team: 'billing' } }] }, 'weakening: 1 of 1 case relabelled: ticket'],
    [{ backend: drifting({ noul: 0.1 }) }, 'broken: 1 check newly failed: ticket: '],
  ])('%j', async (more, said) => {
    expect(await changes(await run(), await run(more))).toContainEqual(expect.stringContaining(said))
  })

  test('no change, and checks that were left out', async () => {
    expect(await changes(await run(), await run())).toEqual([])
    expect(await changes(await run({ checks: undefined }), await run())).toContainEqual(
      expect.stringMatching(/^weakening: \d+ checks removed/),
    )
  })
})

describe('recall', () => {
  const run = (more: object = {}) =>
    entry(recallGate, { backend: reader(), lengths: [256, 512], depths: [0, 1], shortLength: 256, ...more })

  test.each<[object, string]>([
    [{ minRecall: false }, 'weakening: minRecall for dense_full_kv was 0.9, and is now turned off'],
    [{ depths: [1] }, 'weakening: depths was [0, 1], and is now [1]'],
    [{ depths: [0, 0.5, 1] }, 'other: depths was [0, 1], and is now [0, 0.5, 1]'],
    [{ seed: 7 }, 'weakening: seed was 0, and is now 7'],
    [{ filler: 'Some easy words. ' }, 'weakening: filler was unset, and is now set'],
    [
      { backend: reader((prompt) => (prompt.length > 1200 ? 'no' : copyValues(prompt))) },
      'newly broke: dense_full_kv/512/0/0',
    ],
  ])('%j', async (more, said) => {
    expect(await changes(await run(), await run(more))).toContainEqual(expect.stringContaining(said))
  })

  test('no change, more losses allowed, and a reference that is gone', async () => {
    expect(await changes(await run(), await run())).toEqual([])
    const reference = reader(copyValues, { name: 'full' })
    const base = await run({ reference })
    expect(await changes(base, await run({ reference, maxLosses: 2 }))).toContain(
      'weakening: maxLosses was loosened from 0 to 2',
    )
    expect(await changes(base, await run())).toContain('weakening: the reference was removed')
  })
})

test('compression: a lower ratio, and a codec that is gone', async () => {
  const run = (more: object) => entry(compressionGate, { selfTest: true, threads: 1, codecs: ['gzip6'], ...more })
  expect(await changes(await run({ minRatio: 1, codecs: ['gzip6', 'planes'] }), await run({ minRatio: 0.9 }))).toEqual([
    'weakening: minRatio for gzip6 was loosened from 1 to 0.9',
    'weakening: minRatio for planes was 1, and is now turned off',
    'weakening: 1 check removed: planes',
  ])
})

test('the contract: a looser limit, and an ability that is no longer checked', async () => {
  const model = { ...embedder('model'), identity: undefined }
  const base = await entry(contractGate, { backend: model })
  expect(await changes(base, await entry(contractGate, { backend: model, maxRepeatError: 0.1 }))).toEqual([
    'weakening: maxRepeatError was loosened from 0.000001 to 0.1',
  ])
  const mute = { name: 'model', open: () => ({ tokenize: () => [1] }) }
  expect(await changes(base, await entry(contractGate, { backend: mute }))).toContainEqual(
    expect.stringMatching(/checks no longer run: .*embed/),
  )
})
