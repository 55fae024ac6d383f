import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { defineBackend } from '../../../src/core.ts'
import { remembering, type RememberOptions } from '../../../src/diagnose/remember.ts'
import { scratch } from '../../support/project.ts'

/** It counts its calls, and writes each answer over the last. */
function counter(options?: RememberOptions) {
  const data = new Float32Array(1)
  const next = () => data.fill(data[0] + 1)
  class Tensor {
    data = next()
    dims = [1]
  }
  const abilities = {
    run: () => ({ y: new Tensor() }),
    *scoreTokens(tokens: number[]) {
      for (const _ of tokens) yield next()
    },
  }
  const kept = remembering(defineBackend({ name: 'counter', open: () => abilities }), options)
  onTestFinished(() => kept.close())
  const open = async () => kept.open({ device: { kind: 'cpu' }, signal: new AbortController().signal })
  return { kept, open }
}

async function rowsOf(model, most = Infinity) {
  const values: number[] = []
  for await (const [value] of model.scoreTokens([7, 8, 9])) if (values.push(value) === most) break
  return values
}

test.for([
  [false, [1, 1, 1, 1]],
  [true, [1, 2, 1, 2]],
] as const)('with repeats %s, two runs of two calls get %j', async ([repeats, expected]) => {
  const { open } = counter({ repeats })
  const values: number[] = []
  for (const model of [await open(), await open()])
    for (const x of [0, 0]) values.push((await model.run!({ x } as never)).y.data[0])
  expect(values).toEqual(expected)
})

test('rows are kept whole, also when their reader stops early', async () => {
  const { kept, open } = counter()
  expect([await rowsOf(await open(), 1), await rowsOf(await open())]).toEqual([[1], [1, 2, 3]])
  expect(kept.isFull()).toBe(false)
})

test('with no room on disk, rows are computed again', async () => {
  const absent = join(scratch(), 'absent')
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, absent)
  const { kept, open } = counter()
  expect([...(await rowsOf(await open())), ...(await rowsOf(await open()))]).toEqual([1, 2, 3, 4, 5, 6])
  expect(kept.isFull()).toBe(true)
})
