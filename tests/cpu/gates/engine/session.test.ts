import { afterEach, expect, test, vi } from 'vitest'
import { calibrate, defineBackend, planes, runCompression, runLongContextRecall } from '../../../../src/core.ts'
import { asReference, Session, underTest } from '../../../../src/gates/engine/session.ts'
import { seededCases, seededClassifier, shift } from '../../../support/classifiers.ts'
import { copyValues, scripted } from '../recall/scripted.ts'

afterEach(() => void vi.unstubAllEnvs())

const onDevice = (name: string, open = vi.fn(({ device }) => ({ device: { ...device, name } }))) =>
  defineBackend({ name, open })

test('a second candidate gets its own backend, and each opens once', async () => {
  const session = new Session('test', {})
  const [one, two] = [onDevice('one'), onDevice('two')]
  const names = []
  for (const backend of [one, two, one]) names.push((await session.open(underTest('candidate', backend))).device!.name)
  expect(names).toEqual(['one', 'two', 'one'])
  expect(one.open).toHaveBeenCalledOnce()

  await session.open(asReference(one))
  expect(one.open).toHaveBeenCalledTimes(2)
})

test('whatever is under test follows gpu and requireDevice, in any role, and nothing else does', async () => {
  vi.stubEnv('GPU_DEVICE', 'hardware')
  const session = new Session('test', { gpu: true, requireDevice: /H100/ })
  await session.open(underTest('draft model', onDevice('H100')))
  await session.open(asReference(onDevice('Xeon')))
  await expect(session.open(underTest('draft model', onDevice('T4')))).rejects.toThrow(
    'requireDevice is /H100/, but T4 ran on',
  )
  expect(session.backends.map(({ under_test, device }) => [under_test, device!.kind])).toEqual([
    [true, 'hardware'],
    [false, 'cpu'],
    [true, 'hardware'],
  ])
})

test("the recall gate's memory model is under test", async () => {
  const on = (name: string) => scripted(copyValues, { device: { kind: 'cpu', name } } as any)
  const options = { backend: on('H100'), lengths: [600], systems: ['natural_memory' as const], requireDevice: /H100/ }
  expect((await runLongContextRecall({ ...options, memoryBackend: on('H100') })).pass).toBe(true)
  const { checks } = await runLongContextRecall({ ...options, memoryBackend: on('T4') })
  expect(checks[0]).toMatchObject({ status: 'failed', message: expect.stringContaining('ran on T4') })
})

test('several candidates run in turn, against one run of the reference', async () => {
  const events: string[] = []
  let calls = 0
  const watched = (name: string, amount: number) => {
    const own = seededClassifier(name, (row) => ((calls += Number(amount === 0)), shift(row, amount)))
    const open = async (context) => {
      events.push(`open ${name}`)
      return { classify: (await own.open(context)).classify, close: () => void events.push(`close ${name}`) }
    }
    return { name, open }
  }
  const candidates = [watched('a', 0.001), watched('b', 0.003), watched('c', 0.002)]
  const { harmless } = await calibrate({ reference: watched('reference', 0), candidates, cases: seededCases(10) })
  expect(harmless.map(({ name, maxError }) => `${name} ${maxError.toFixed(3)}`)).toEqual([
    'a repeat 0.000',
    'a 0.001',
    'b 0.003',
    'c 0.002',
  ])
  // The second instance is the repeat. Each has a warm-up call.
  expect(events.join(', ')).toBe(
    'open reference, open reference, close reference, open a, close a, open b, close b, open c, close reference, close c',
  )
  expect(calls).toBe(2 * 11)
})

test("no codec's name takes a field of the result", async () => {
  const run = (name: string) => runCompression({ selfTest: true, threads: 1, codecs: [{ ...planes(), name }] })
  const plain = await run('mine')
  const fields = [...Object.keys(plain).filter((name) => name !== 'mine'), 'shard', 'strength', '__proto__']
  for (const name of fields) {
    const result = await run(name).catch((error) => error)
    if (result instanceof Error) expect(result.message).toContain(`a codec cannot be named "${name}"`)
    else expect(result).toMatchObject({ pass: true, notes: [], codecs: [{ name, verified: true }] })
  }
  expect(fields).toContain('notes')
  expect((await run('notes')).notes).toEqual([])
})
