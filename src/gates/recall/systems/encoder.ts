import type { WithAbilities } from '../../../backends/open.ts'
import { isDoesNotFit, messageOf } from '../../../base/errors.ts'
import { isTensor, tensorNumbers } from '../../../base/tensor.ts'
import { plural } from '../../../base/text.ts'
import { countTerms } from './terms.ts'

/** One vector for each text, of length 1, or all zeros for a text that says nothing. */
export type Encode = (texts: string[]) => Promise<Float32Array[]>

const LEXICAL_WIDTH = 256

/** A bag of terms, hashed to signed places. */
export const lexicalEncoder: Encode = async (texts) =>
  texts.map((text) => {
    const vector = new Float32Array(LEXICAL_WIDTH)
    for (const [term, count] of countTerms(text)) {
      let hash = 0x811c9dc5
      for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193)
      vector[(hash >>> 8) % LEXICAL_WIDTH]! += (hash < 0 ? -1 : 1) * (1 + Math.log(count))
    }
    return normalised(vector)
  })

/** A text that is too long for the encoder is the mean of its halves, so that none of it is dropped. */
export function backendEncoder(encoder: WithAbilities<'embed'>): Encode {
  let width: number | undefined
  const embed: Encode = async (texts) => {
    const tensor: unknown = await encoder.embed(texts)
    const values = isTensor(tensor) && tensor.dims.length === 2 ? Float32Array.from(tensorNumbers(tensor)) : undefined
    width ??= (values?.length ?? 0) / texts.length
    if (!values?.length || values.length !== texts.length * width || !Number.isInteger(width)) {
      throw new Error(`the encoder did not give a tensor with one row for each of ${plural(texts.length, 'text')}`)
    }
    if (!values.every(Number.isFinite)) throw new Error('the encoder gave NaN or an infinity')
    return texts.map((_, row) => normalised(values.slice(row * width!, (row + 1) * width!)))
  }

  const encode: Encode = async (texts) => {
    try {
      return await embed(texts)
    } catch (error) {
      if (!isDoesNotFit(error)) throw error
      const vectors: Float32Array[] = []
      if (texts.length > 1) {
        for (const text of texts) vectors.push(...(await encode([text])))
        return vectors
      }
      const characters = Array.from(texts[0]!)
      if (characters.length < 2) throw new Error(`the encoder takes no text: ${messageOf(error)}`, { cause: error })
      const middle = characters.length >> 1
      const [first, second] = await encode([characters.slice(0, middle).join(''), characters.slice(middle).join('')])
      return [normalised(first!.map((value, at) => value + second![at]!))]
    }
  }
  return encode
}

export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0
  for (let at = 0; at < a.length; at++) total += a[at]! * b[at]!
  return total
}

function normalised(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1
  for (let at = 0; at < vector.length; at++) vector[at]! /= length
  return vector
}
