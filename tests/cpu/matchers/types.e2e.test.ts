import { expect, test } from 'vitest'
import { typeErrors } from '../../support/types.ts'

const USES = `
import { Tensor } from 'onnxruntime-node'
import sharp from 'sharp'
import { expect, expectTypeOf } from 'vitest'
import { type Backend, compareGenerations, compareImages, compareTensors, onnx, readTensors, recorded, test } from 'vitest-model-gates'

const tensors = await readTensors('a.npz')
expectTypeOf(tensors.logits.dims).toEqualTypeOf<number[]>()
expectTypeOf(expect(1).toBeCloseToTensor(tensors, { atol: false, minCosine: 0.9 })).toBeVoid()
expect(1).toBeCloseToTensor(new Tensor('int64', [1n], [1]))
declare const outputs: Awaited<ReturnType<import('onnxruntime-node').InferenceSession['run']>>
expect(1).toBeCloseToTensor(outputs)
expect(1).toBeCloseToTensor([[1], Float32Array.of(2)])
// @ts-expect-error a path is no tensor
expect(1).toBeCloseToTensor('a.npy')
// @ts-expect-error a limit of another matcher
expect(1).toBeCloseToTensor([1], { maxError: 1 })
const verdict = compareTensors([1], [1])
if (verdict.compared) expectTypeOf(verdict.mismatches).toBeNumber()

expect('').toAgreeOnGeneration({ a: { text: 'x', tokens: [1], logprobs: [{ 1: -0.1 }] } }, { minMatchRate: 0.9 })
expect('').toAgreeOnGeneration({ text: 'x', logprobs: [{ token: 'x', logprob: -1, top_logprobs: [] }] })
// @ts-expect-error a number is no generation
expect('').toAgreeOnGeneration(1)
const result = await compareGenerations({ generations: 'a.jsonl', backendA: 'a', backendB: 'b' })
expectTypeOf(result.visible_token_id_match_rate).toBeNumber()

expectTypeOf(expect('').toMatchImage(await sharp('a.png').raw().toBuffer({ resolveWithObject: true }))).toEqualTypeOf<Promise<void>>()
test('', async ({ image }) => void compareImages((await image.solid('red')).png, (await image.text('a')).dataUrl))
// @ts-expect-error raw pixels need a size
expect('').toMatchImage({ data: new Uint8Array(4) })

const backend = recorded(onnx({ model: 'a.onnx' }), 'a.jsonl', { mode: 'replay' })
expectTypeOf(backend).toEqualTypeOf<Backend>()
expectTypeOf(expect(1).toMatchModelBaseline('a', { kind: 'distribution', maxError: 0.1, madeBy: backend })).toEqualTypeOf<Promise<void>>()
// @ts-expect-error a limit of another kind
expect(1).toMatchModelBaseline('a', { kind: 'image', atol: 1 })
// @ts-expect-error kind is required
expect(1).toMatchModelBaseline('a', {})
`

test('the types take what the matchers take, and refuse the rest', async () => {
  expect(await typeErrors(USES)).toBe('')
})
