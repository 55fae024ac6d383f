// .ci/check-package runs this in Chromium, in a project that has installed the package.
import { chai, expect, vi } from 'vitest'
import { defineBackend, describeBackendAgreement, onnx, python, test } from 'vitest-model-gates'
import modelGates from 'vitest-model-gates/chai'
import { compareChoice, compareImages, compareTensors, planes } from 'vitest-model-gates/core'

const ramp = (length: number) => Float32Array.from({ length }, (_, at) => Math.sin(at))

function square(colour: string): OffscreenCanvas {
  const canvas = new OffscreenCanvas(8, 8)
  const context = canvas.getContext('2d')!
  context.fillStyle = colour
  context.fillRect(0, 0, 8, 8)
  return canvas
}
const pixels = (colour: string) => square(colour).getContext('2d')!.getImageData(0, 0, 8, 8)
const encoded = async (colour: string, type: string) => (await square(colour).convertToBlob({ type })).arrayBuffer()

// First, since a kernel is made only once.
test('a large tensor goes through the WebAssembly kernel', ({ onTestFinished }) => {
  const { Instance } = WebAssembly
  onTestFinished(() => void (WebAssembly.Instance = Instance))
  let kernels = 0
  WebAssembly.Instance = new Proxy(Instance, { construct: (...args) => (kernels++, Reflect.construct(...args)) })
  const off = ramp(100_000)
  off[77_777] = 5
  expect(compareTensors(off, ramp(100_000)).message).toMatch(/77,?777/)
  expect(kernels).toBe(1)
  expect(ramp(100_000)).toBeCloseToTensor(ramp(100_000))
})

test('each matcher of outputs passes, and fails', () => {
  const box = { xmin: 0, ymin: 0, xmax: 9, ymax: 9 }
  const reply = (content: string) => ({ message: { content } })
  const pairs: Record<string, (as: 'a' | 'b') => unknown> = {
    toAgreeOnChoice: (as) => (as === 'a' ? [0.9, 0.1] : [0.1, 0.9]),
    toBeWithinProbability: (as) => (as === 'a' ? [0.9, 0.1] : [0.8, 0.2]),
    toBeCloseToTensor: (as) => Float32Array.of(1, as === 'a' ? 2 : 3),
    toAgreeOnEmbeddings: (as) => [as === 'a' ? [1, 0] : [0, 1]],
    toAgreeOnGeneration: (as) => as,
    toAgreeOnRanking: (as) => (as === 'a' ? [3, 1] : [1, 3]),
    toAgreeOnReply: (as) => reply(`{ "city": "${as}" }`),
    toAgreeOnSpans: (label) => [{ label, start: 0, end: 3 }],
    toAgreeOnDetections: (label) => [{ label, score: 0.9, box }],
    toAgreeOnTranscript: (as) => `say ${as}`,
  }
  for (const [matcher, output] of Object.entries(pairs)) {
    ;(expect(output('a')) as any)[matcher](output('a'))
    ;(expect(output('b')).not as any)[matcher](output('a'))
  }
})

test('images are ImageData, or the bytes of a file', async () => {
  await expect(pixels('red')).toMatchImage(await encoded('red', 'image/png'))
  await expect(await encoded('red', 'image/jpeg')).toMatchImage(await encoded('red', 'image/webp'))
  await expect(pixels('blue')).not.toMatchImage(pixels('red'))
  const { diffImage } = (await compareImages(pixels('blue'), pixels('red'))) as { diffImage: string }
  await expect(diffImage).toMatchImage(diffImage)
  await expect(compareImages(pixels('red'), 'red.png')).rejects.toThrow('cannot read the image red.png by its path')
  await expect(compareImages(pixels('red'), square('red') as never)).rejects.toThrow('a canvas: call getImageData')
  const animated = Uint8Array.from('RIFF....WEBPVP8X....\x02', (letter) => letter.charCodeAt(0))
  await expect(compareImages(pixels('red'), animated)).rejects.toThrow('is no still PNG, JPEG or WebP')
})

test('codecs', async () => {
  await expect(planes).toRoundTripLosslessly(ramp(50_000), { type: 'F32', minRatio: 1.01 })
  const lossy = { compress: (bytes: Uint8Array) => bytes.slice(), decompress: (bytes: Uint8Array) => bytes.with(5, 1) }
  await expect(lossy).not.toRoundTripLosslessly(new Uint8Array(9))
})

test('a clock that moves in whole milliseconds does not hide a slower candidate', async ({ onTestFinished }) => {
  let now = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => Math.floor((now += 0.002)))
  onTestFinished(() => clock.mockRestore())
  await expect(() => (now += 1.05)).not.toBeNoSlowerThan(() => (now += 1), { timeBudget: 60_000 })
  await expect(() => (now += 0.95)).toBeNoSlowerThan(() => (now += 1), { timeBudget: 60_000 })
})

test('the functions, Chai and a backend of your own', async ({ model }) => {
  const { classify } = await model(defineBackend({ name: 'own', open: () => ({ classify: () => [0.9, 0.1] }) }))
  const output = await classify!({ state: 'text', options: ['yes', 'no'] })
  expect(compareChoice(output, [0.1, 0.9]).pass).toBe(false)
  chai.use(modelGates)
  chai.expect(output).to.agreeOnChoice([0.8, 0.2])
  await expect(chai.expect(pixels('blue')).to.matchImage(pixels('red'))).rejects.toThrow('64 of 64 pixels differ')
})

test('what needs Node says so', ({ image }) => {
  expect(() => onnx({ model: 'model.onnx' })).toThrow(/^onnx needs Node, and this is a browser\..* browser: true/)
  expect(() => python.coreml({} as never)).toThrow('python.coreml needs Node')
  expect(() => describeBackendAgreement('gate', {} as never)).toThrow(/^describeBackendAgreement needs Node.* matchers/)
  expect(() => image.solid('red')).toThrow(/^image.solid needs Node.* OffscreenCanvas/)
})
