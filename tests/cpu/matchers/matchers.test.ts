import * as chai from 'chai'
import { describe, expect, test } from 'vitest'
import modelGates from '../../../src/chai.ts'

const reference = { spam: 0.9, ham: 0.1 }
const [close, far] = [
  { ham: 0.11, spam: 0.89 },
  { spam: 0.2, ham: 0.8 },
]
const broken = { spam: NaN, ham: NaN }

describe.each(['toAgreeOnChoice', 'toBeWithinProbability'] as const)('%s', (name) => {
  test('passes, fails, and turns round under not', async () => {
    expect(close)[name](reference)
    expect(far).not[name](reference)
    await expect(Promise.resolve(close)).resolves[name](reference)
    expect(() => expect(far)[name](reference)).toThrow(`${name}: 1 of 1 `)
    expect(() => expect(close).not[name](reference)).toThrow(`not.${name}: expected a failure`)
  })

  test('a broken candidate fails under not too', () => {
    expect(() => expect(broken)[name](reference)).toThrow('has NaN')
    expect(() => expect(broken).not[name](reference)).toThrow('has NaN')
  })
})

describe('Chai', () => {
  const { expect: chaiExpect, AssertionError } = chai.use(modelGates)

  test('the checks chain, fail and turn round', () => {
    chaiExpect(close).to.agreeOnChoice(reference).and.be.withinProbability(reference)
    chaiExpect(far).not.to.agreeOnChoice(reference)
    expect(() => chaiExpect(far).to.agreeOnChoice(reference)).toThrow(AssertionError)
    expect(() => chaiExpect(close, 'int8').to.be.withinProbability(reference, 0.001)).toThrow(
      'int8: withinProbability: 1 of 1',
    )
    expect(() => chaiExpect(broken).not.to.be.withinProbability(reference)).toThrow('has NaN')
  })

  test("a case's name is not a template", () => {
    expect(() => chaiExpect({ '#{this}': far }).to.agreeOnChoice({ '#{this}': reference })).toThrow('#{this}')
  })

  test('tensors, generations, codecs and images', async () => {
    chaiExpect([1, 2]).to.be.closeToTensor([1, 2]).and.not.be.closeToTensor([1, 3])
    chaiExpect('a cat').to.agreeOnGeneration('a cat').and.not.agreeOnGeneration('a cot')
    const codec = (decompress: any) => ({ compress: (bytes: Uint8Array) => bytes.toReversed(), decompress })
    await chaiExpect(codec((bytes: Uint8Array) => bytes.toReversed())).to.roundTripLosslessly(Uint8Array.of(1, 2))
    await expect(
      chaiExpect(codec((bytes: Uint8Array) => bytes.slice())).to.roundTripLosslessly(Uint8Array.of(1, 2)),
    ).rejects.toThrow(AssertionError)
    const pixel = (red: number) => ({ data: Uint8Array.of(red, 0, 0, 255), width: 1, height: 1 })
    await chaiExpect(pixel(255)).to.matchImage(pixel(255))
    await expect(chaiExpect(pixel(0)).to.matchImage(pixel(255))).rejects.toThrow(AssertionError)
  })

  test('an asynchronous check rejects', async () => {
    const fails = () => Promise.reject(new Error('down'))
    await expect(chaiExpect(fails).to.be.noSlowerThan(() => 1)).rejects.toThrow('the candidate threw: down')
  })
})
