import { test } from 'vitest'
import { toMatchModelBaseline } from '../../../src/matchers/index.ts'
import { scratch } from '../../support/project.ts'
import { expectGolden } from './golden.ts'

/** Writes a baseline from the first value, if there is one, and holds the second to it in a later run. */
const matching =
  (first: unknown, second: unknown, options: any, mode = 'new') =>
  async () => {
    const folder = scratch()
    const run = async (value: unknown, snapshotUpdateState: string, given = options) => {
      const context = { annotate: async () => {}, onTestFinished() {} }
      const task = { file: { filepath: `${folder}/a.test.ts` }, meta: {}, context }
      const state: any = { task, snapshotState: { snapshotUpdateState } }
      const { pass, message } = await Reflect.apply(toMatchModelBaseline, state, [value, 'out', given])
      return `pass: ${pass}\n${message()}`
    }
    const hidePath = (text: string) =>
      text.replace(/\S*__baselines__\S*(out\.\w+)/g, '$1').replace(/take \d+ bytes/, 'take * bytes')
    if (first !== undefined) await run(first, 'all', { kind: options.stored ?? options.kind })
    const { stored: _, ...given } = options
    return run(second, mode, given).then(hidePath, (error) => `${error.name}: ${hidePath(error.message)}`)
  }

const [distribution, tensor, generation, image] = ['distribution', 'tensor', 'generation', 'image'].map((kind) => ({
  kind,
}))
const many = (row: number[]) => Array.from({ length: 30 }, () => row)
const grey = (...values: number[]) => ({ data: Uint8Array.from(values), width: values.length, height: 1 })

// prettier-ignore
test('baselines', () => expectGolden('baselines', {
  'written': matching(undefined, [0.9, 0.1], distribution),
  'missing in CI': matching(undefined, [0.9, 0.1], distribution, 'none'),
  'rewritten': matching([0.9, 0.1], [0.1, 0.9], distribution, 'all'),
  'a distribution that holds': matching([0.9, 0.1], [0.89, 0.11], distribution),
  'an error': matching([0.9, 0.1], [0.8, 0.2], distribution),
  'a flip': matching([[0.505, 0.495], [1, 0]], [[0.495, 0.505], [1, 0]], distribution),
  'an error and a flip': matching([[0.9, 0.1], ...many([0.6, 0.4])], [[0.9, 0.1], ...many([0.4, 0.6])], distribution),
  'only a flip rate': matching([0.9, 0.1], [0.8, 0.2], { ...distribution, maxError: false }),
  'only an error': matching([0.9, 0.1], [0.8, 0.3], { ...distribution, maxFlipRate: false }),
  'a sum of 1.5': matching([0.9, 0.1], [0.9, 0.6], distribution),
  'a broken distribution': matching([0.9, 0.1], [NaN, 0.1], distribution),
  'a tensor': matching([1, 2.5], [1, 2.6], tensor),
  'a generation': matching('a cat', 'a cot', generation),
  'an image': matching(grey(0, 0), grey(0, 200), image),
  'NaN is not written as a distribution': matching(undefined, [NaN, 0.1], distribution),
  'logits are not written': matching(undefined, [3, 1], distribution),
  'NaN is not written as a tensor': matching(undefined, { a: [NaN] }, tensor),
  'nothing is not written as a tensor': matching(undefined, [], tensor),
  'text is not written as a tensor': matching(undefined, 'x', tensor),
  'an empty generation is not written': matching(undefined, '', generation),
  'a flawed generation is not written': matching(undefined, [{ text: 1 }], generation),
  'no scores under maxError': matching(undefined, 'a', { ...generation, maxError: 0.1 }),
  'a flawed image is not written': matching(undefined, new Uint8Array(), image),
  'a number is not written as an image': matching(undefined, 3, image),
  'a baseline that cannot serve': matching('a', { tokens: [1], logprobs: [-1] }, { ...generation, maxError: 0.1 }),
  'a baseline of another kind': matching([1], [1, 0], { ...distribution, stored: 'tensor' }),
  'too large': matching(undefined, [1], { ...tensor, maxBytes: 1 }, 'all'),
  'an unknown kind': matching(undefined, [1], { kind: 'vector' }),
  "another kind's limit": matching(undefined, [1], { ...tensor, maxError: 1 }),
  'lifted limits': matching(undefined, [1, 0], { ...distribution, maxError: false, maxFlipRate: false }),
  'limits of 1': matching([1, 0], [0, 1], { ...distribution, maxError: 1, maxFlipRate: 1 }),
  'a lifted tolerance': matching(undefined, [1], { ...tensor, atol: false }),
}))
