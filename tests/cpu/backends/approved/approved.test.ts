import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { approved, calibrate, defineBackend, DoesNotFitError, runBackendAgreement } from '../../../../src/core.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { failures } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

afterEach(() => vi.unstubAllEnvs())

const casesOf = (...states: string[]) => states.map((state) => ({ state, options: ['a', 'b'] }))
const CASES = casesOf('refund', 'card', 'login', 'invoice')

/** A classifier whose model file holds each text's probability. */
function setUp() {
  const weights = { refund: 0.9, card: 0.8, login: 0.3, invoice: 0.2, new: 0.6 }
  const folder = scratch({ 'model.json': JSON.stringify(weights) })
  const [model, path] = [join(folder, 'model.json'), join(folder, 'approved', 'answers.jsonl')]
  const identity = { runtime: 'rt 1', files: [model], settings: { threads: 1 } }
  const candidate = defineBackend({
    name: 'mine',
    identity: () => identity,
    open() {
      const tops = JSON.parse(readFileSync(model, 'utf8'))
      return {
        classify({ state }: any) {
          if (tops[state] === 'long') throw new DoesNotFitError('9 tokens of 8')
          if (tops[state] === 'crash') throw new Error('out of memory')
          const top = tops[state] === 'random' ? (tops.last = 1 - (tops.last ?? 0.9)) : Number(tops[state])
          return [top, 1 - top]
        },
      }
    },
  })
  const gate = (update?: boolean, more = {}) =>
    runBackendAgreement({ reference: approved(path, { update }), candidate, cases: CASES, ...more })
  return {
    folder,
    path,
    identity,
    candidate,
    gate,
    retrain: (changes: object) => writeFileSync(model, JSON.stringify({ ...weights, ...changes })),
    text: () => readFileSync(path, 'utf8'),
  }
}

const messageOf = (result) => failures(result)[0]!.message

test('a run that approves says that it checked nothing, and blocks a release. The next is a check', async () => {
  const { gate } = setUp()
  const written = await gate(true)
  expect(written.pass).toBe(true)
  expect(written.checks.at(-1)!.message).toMatch(/^not checked: .*answers.jsonl was written/)
  expect(written.notes[0]).toMatch(/was written \(4 new answers, 0 changed, 0 as before\), so nothing was checked/)
  expect(written.blockers).toEqual([expect.objectContaining({ kind: 'freshRecording' })])
  expect((await gate(true)).blockers).toHaveLength(1)

  const checked = await gate()
  expect(checked).toMatchObject({ pass: true, checked: 4, max_probability_error: 0, reference_p50_ms: null })
  expect(checked.blockers).toBeUndefined()
})

test('a release never writes', async () => {
  const { gate, path } = setUp()
  vi.stubEnv('MODEL_GATES_RELEASE', '1')
  await expect(gate(true)).rejects.toThrow(/was not written: a run that approves answers checks nothing/)
  expect(existsSync(path)).toBe(false)
})

test('a missing file or answer is an error, and is never filled from the candidate', async () => {
  const { gate, path, text } = setUp()
  vi.stubEnv('CI', '')
  await expect(gate()).rejects.toThrow(/there are no approved answers at .*-u, update: true or --update/)
  expect(existsSync(path)).toBe(false)
  await gate(true)
  const before = text()
  await expect(gate(undefined, { cases: casesOf('card', 'new') })).rejects.toThrow(
    'has no approved answer to classify(new)',
  )
  const reworded = [{ state: 'card', options: { a: 'Another wording', b: 'b' } }]
  await expect(gate(undefined, { cases: reworded })).rejects.toThrow('has no approved answer to classify(card)')
  await expect(gate(undefined, { truncate: true })).rejects.toThrow('classify(refund) with truncate')
  expect(text()).toBe(before)
})

test('it holds another runtime, file, setting and processor to the old answers, and names each', async () => {
  const { gate, identity, retrain, path, text } = setUp()
  await gate(true)
  Object.assign(identity, { runtime: 'rt 2', settings: { threads: 4 } })
  writeFileSync(path, text().replace(/"processor":"[^"]*"/, '"processor":"Z80"'))
  const harmless = await gate()
  expect(harmless.pass).toBe(true)
  expect(harmless.notes).toContain('since the approval, the runtime was rt 1, and is now rt 2')

  for (const card of [0.1, 'crash']) {
    retrain({ card })
    const lines = messageOf(await gate()).split('\n')
    expect(lines.slice(-5)).toEqual([
      expect.stringMatching(/Since the approval, the file was model.json \(sha256 \w{12}\), and is now model.json/),
      '  Since the approval, the runtime was rt 1, and is now rt 2',
      '  Since the approval, threads was 1, and is now 4',
      expect.stringMatching(/Since the approval, the processor was Z80, and is now \w/),
      expect.stringMatching(/Approved answers: .*answers.jsonl. If the change is meant/),
    ])
  }
})

test('where nothing that is stored has changed, as behind a server, a failure says so', async () => {
  const { gate, identity, retrain } = setUp()
  identity.files = []
  await gate(true)
  retrain({ card: 0.1 })
  expect(messageOf(await gate())).toContain("no change shows in the candidate's runtime, files, settings or processor")
})

test.for([
  ['NaN', /^the candidate's case cases\/1 has NaN/],
  ['crash', /^the candidate failed on cases\/1: out of memory/],
  ['random', /must pass against its own answers/],
] as const)('a candidate that gives %s is red, and is not approved', async ([card, cause]) => {
  const { gate, retrain, text, folder } = setUp()
  await gate(true)
  const before = text()
  retrain({ card, refund: 0.7 })
  const result = await gate(true)
  expect(result.pass).toBe(false)
  expect(messageOf(result)).toMatch(cause)
  expect(messageOf(result)).toContain('answers.jsonl was not written')
  expect([text(), readdirSync(join(folder, 'approved'))]).toEqual([before, ['answers.jsonl']])
})

test('a case that did not fit stays a skip, and a candidate that skips too many is not approved', async () => {
  const { gate, retrain, path } = setUp()
  retrain({ card: 'long', login: 'long', invoice: 'long' })
  expect([(await gate(true)).pass, existsSync(path)]).toEqual([false, false])
  retrain({ card: 'long' })
  await gate(true)
  expect(await gate()).toMatchObject({ pass: true, checked: 3, skipped: [{ index: 1 }] })
})

test('an approval says when it turns an answer into a skip', async () => {
  const { gate, retrain } = setUp()
  await gate(true)
  retrain({ card: 'long' })
  expect((await gate(true)).notes[1]).toMatch(/^the candidate now refuses 1 input that had an approved answer/)
  expect((await gate(true)).notes.join()).not.toContain('now refuses')
})

test('a run that is stopped writes nothing', async () => {
  const { gate, path } = setUp()
  const controller = new AbortController()
  const classify = ({ state }) => (state === 'invoice' && controller.abort(new Error('stopped')), [0.9, 0.1])
  const candidate = defineBackend({ name: 'slow', open: () => ({ classify }) })
  await expect(gate(true, { candidate, signal: controller.signal })).rejects.toThrow('stopped')
  expect(existsSync(path)).toBe(false)
})

test('shards approve into one file, and their merge says what has changed', async () => {
  const { gate, retrain, text, path } = setUp()
  const inParts = async (update?: boolean) => {
    const parts = []
    for (const shard of ['2/2', '1/2']) {
      vi.stubEnv('MODEL_GATES_SHARD', shard)
      parts.push(await gate(update))
    }
    vi.unstubAllEnvs()
    return joinParts(parts)
  }
  await gate(true)
  const whole = text()
  rmSync(path)
  const written = await inParts(true)
  expect(text()).toBe(whole)
  expect(written.blockers).toEqual([expect.objectContaining({ kind: 'freshRecording' })])
  expect(written.notes!.join()).toContain('so nothing was checked')
  expect((await inParts()).pass).toBe(true)
  retrain({ card: 0.1 })
  expect(messageOf(await inParts())).toContain('Since the approval, the file was model.json')
})

describe('the file', () => {
  test('changes only in its header and in the answers that changed, whatever the order of the cases', async () => {
    const { gate, retrain, text } = setUp()
    await gate(true)
    const before = text().split('\n')
    retrain({ login: 0.25 })
    const { notes } = await gate(true, { cases: CASES.toReversed() })
    expect(notes[0]).toContain('0 new answers, 1 changed, 3 as before')
    const after = text().split('\n')
    expect(after.filter((line, at) => line !== before[at])).toEqual([
      expect.stringMatching(/^\{"format":"vitest-model-gates approved answers","format_version":1,/),
      expect.stringMatching(/^\{"input":"login","call":"classify","key":"\w+","output":\[0.25,0.75\]\}$/),
    ])
  })

  test("keeps another gate's answers, with what made them", async () => {
    const { gate, identity, retrain } = setUp()
    const [ours, theirs] = [{ cases: CASES.slice(0, 2) }, { cases: CASES.slice(2) }]
    await Promise.all([gate(true, ours), gate(true, theirs)])
    identity.runtime = 'rt 2'
    retrain({ card: 0.1, login: 0.9 })
    expect((await gate(true, ours)).notes[1]).toContain('keeps 2 answers that this run did not ask for')
    const held = await gate(undefined, ours)
    expect([held.pass, held.notes.join()]).toEqual([true, expect.not.stringContaining('since')])
    expect(messageOf(await gate(undefined, theirs))).toContain('the runtime was rt 1, and is now rt 2')
  })

  test('of version 1 opens', async () => {
    const { gate, folder, retrain } = setUp()
    cpSync(join(import.meta.dirname, 'data', 'approved-v1'), join(folder, 'approved'), { recursive: true })
    expect(await gate()).toMatchObject({ pass: true, checked: 4 })
    retrain({ card: 0.1 })
    expect((await gate()).pass).toBe(false)
  })

  test('opens as Windows saves it', async () => {
    const { gate, path, text } = setUp()
    await gate(true)
    writeFileSync(path, `\ufeff${text().trimEnd().replaceAll('\n', '\r\n')}`)
    expect((await gate()).pass).toBe(true)
  })

  test.for([
    ['a cut line', (text) => text.slice(0, -9), 'line 5 is not an answer'],
    ['a conflict', (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> main\n`, 'line 1 is not an answer'],
    ['two answers to one input', (text) => `${text}${text.split('\n')[1]}\n`, 'line 6 is a second answer'],
  ] as const)('with %s is refused, until it is approved again', async ([, damage, cause]) => {
    const { gate, path, text } = setUp()
    await gate(true)
    const whole = text()
    writeFileSync(path, damage(whole))
    await expect(gate()).rejects.toThrow(`is damaged: ${cause}`)
    await gate(true)
    expect(text()).toBe(whole)
  })

  test.for([
    ['{"format":"vitest-model-gates approved answers","format_version":2}\n', /format version 2.*Upgrade/],
    ['{"state":"a case"}\n', /is not a file of approved answers/],
    ['{"format":"vitest-model-gates recording","format_version":1}\n', /is not a file of approved answers/],
  ] as const)('is never written over %s', async ([contents, cause]) => {
    const { gate, path, text } = setUp()
    await gate(true)
    writeFileSync(path, contents)
    for (const update of [true, false]) await expect(gate(update)).rejects.toThrow(cause)
    expect(text()).toBe(contents)
  })
})

test('it is refused where it cannot serve', async () => {
  const { gate, path, candidate } = setUp()
  expect(() => approved(path, { updat: true } as any)).toThrow('Did you mean "update"')
  await expect(gate(true, { maxLatencyRatio: 2 })).rejects.toThrow('approved answers have none')
  await expect(gate(true, { reference: candidate, candidate: approved(path) })).rejects.toThrow('is a reference')
  await expect(calibrate({ reference: approved(path), cases: CASES })).rejects.toThrow('must be a model')
  await expect(runBackendAgreement(undefined as any)).rejects.toThrow('must be an object')
})
