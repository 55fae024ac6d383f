// What the gate gives each task: verdicts, shards, planted faults, calibration and a view.
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { calibrate, defineBackend, runBackendAgreement } from '../../../src/core.ts'
import { agreementView } from '../../../src/gates/agreement/view.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { failures } from '../../support/backends.ts'
import { scratch } from '../../support/project.ts'
import detections from '../kinds/detections/samples.ts'
import ranking from '../kinds/ranking/samples.ts'
import spans from '../kinds/spans/samples.ts'
import transcript from '../kinds/transcript/samples.ts'

afterEach(() => void vi.unstubAllEnvs())

const files = (ending: string) => {
  const names = [0, 1, 2].map((at) => `${at}.${ending}`)
  const folder = scratch(Object.fromEntries(names.map((name) => [name, name])))
  return names.map((name) => join(folder, name))
}
const documents = Array.from({ length: 13 }, (_, at) => `document ${at}`)
const TASKS = [
  { task: 'rank', samples: ranking, cases: () => [0, 1, 2].map((at) => ({ query: `${at}.`, documents })) },
  { task: 'tag', samples: spans, cases: () => [0, 1, 2].map((at) => `${at}. Anna flew from Oslo to Rome`) },
  { task: 'detect', samples: detections, cases: () => files('png') },
  { task: 'transcribe', samples: transcript, cases: () => files('wav') },
] as const

/** It answers the case whose input holds "N." with the Nth output. */
const giving = (task: string, outputs: unknown[]) =>
  defineBackend({
    name: task,
    open: () => ({ [task]: (input) => outputs[/(\d)\.(?!.*\/)/.exec(input.query ?? input)![1]] }),
  })

async function inShards(options) {
  const parts = []
  for (const shard of ['1/2', '2/2']) {
    vi.stubEnv('MODEL_GATES_SHARD', shard)
    parts.push(await runBackendAgreement(options))
  }
  vi.unstubAllEnvs()
  return joinParts(parts)
}

describe.for(TASKS)('$task', ({ task, samples: { outputs, drift }, cases }) => {
  const options = (given: unknown[]) => ({
    task,
    cases: cases(),
    reference: giving(task, outputs),
    candidate: giving(task, given),
  })

  test('is green on the same outputs, and catches each planted fault', async () => {
    vi.stubEnv('MODEL_GATES_FAULTS', '1')
    const result = await runBackendAgreement(options(outputs))
    expect(result).toMatchObject({ pass: true, task, checked: 3, strength: { weak: false } })
    expect(result.strength!.faults.filter(({ status }) => status !== 'caught')).toEqual([])
  })

  test('is red on other outputs, with a plot, and alike in shards', async () => {
    const drifting = options(outputs.map(drift))
    const [whole, joined] = [await runBackendAgreement(drifting), await inShards(drifting)]
    expect(whole.pass).toBe(false)
    expect(joined).toMatchObject({ pass: false, measured: whole.measured, verdict: whole.verdict })
    expect(failures(joined).map(({ message }) => message)).toEqual(failures(whole).map(({ message }) => message))
    expect(agreementView(whole)).toContainEqual(expect.objectContaining({ type: 'plots' }))
  })

  test('takes the limits that calibration gives it', async () => {
    const { candidate, ...inputs } = options(outputs)
    const limits = await calibrate(inputs)
    expect((await runBackendAgreement({ ...inputs, candidate, limits })).pass).toBe(true)
    const swapped = giving(task, [...outputs.slice(1), outputs[0]])
    expect((await runBackendAgreement({ ...inputs, candidate: swapped, limits })).pass).toBe(false)
  })
})

test('a shard without a span is no misuse, and a whole gate without one is', async () => {
  const options = (outputs: unknown[]) =>
    ({
      task: 'tag',
      cases: TASKS[1].cases(),
      reference: giving('tag', outputs),
      candidate: giving('tag', outputs),
    }) as const
  expect((await inShards(options([spans.outputs[0], [], []]))).pass).toBe(true)
  await expect(runBackendAgreement(options([[], [], []]))).rejects.toThrow('finds no span in any case')
  await expect(inShards(options([[], [], []]))).rejects.toThrow('finds no span in any case')
})

test.for([
  [0, [[1], [2], [3]], 'has 1 score for 13 documents'],
  [1, Array(3).fill([{ label: 'PER', start: 3, end: 99 }]), 'has a span that ends at 99'],
] as const)(
  'an output that does not fit its input is broken, even when both sides give it (%i)',
  async ([at, outputs, words]) => {
    const { task, cases } = TASKS[at]
    const both = giving(task, [...outputs])
    await expect(runBackendAgreement({ task, cases: cases(), reference: both, candidate: both })).rejects.toThrow(words)
  },
)

test('k and normalize reach their kinds, and no other task takes them', async () => {
  const [rank, , , transcribe] = TASKS
  const sides = {
    reference: giving('rank', ranking.outputs),
    candidate: giving('rank', ranking.outputs.map(ranking.drift)),
  }
  const overlap = async (k?: number) =>
    (await runBackendAgreement({ task: 'rank', cases: rank.cases(), ...sides, k })).measured.minOverlap
  expect([await overlap(), await overlap(3)]).toEqual([expect.closeTo(0.9, 12), 1])

  const shouting = {
    task: 'transcribe',
    cases: transcribe.cases(),
    reference: giving('transcribe', transcript.outputs),
    candidate: giving(
      'transcribe',
      transcript.outputs.map(({ text, chunks }) => ({ text: text.toUpperCase(), chunks })),
    ),
  } as const
  expect((await runBackendAgreement(shouting)).pass).toBe(true)
  expect((await runBackendAgreement({ ...shouting, normalize: false })).pass).toBe(false)
  await expect(runBackendAgreement({ ...shouting, k: 3 })).rejects.toThrow('k does not apply to the task transcribe')
  await expect(runBackendAgreement({ ...shouting, truncate: true })).rejects.toThrow('truncate does not apply')
})
