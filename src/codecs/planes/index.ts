import { checkValue } from '../../base/options.ts'
import { asBytes, type Codec, isBytes } from '../codec.ts'
import { register } from '../registry.ts'
import { decodeFrame, encodeFrame } from './frame.ts'

export interface SyncCodec extends Codec {
  compress(bytes: Uint8Array, tensor?: { type: string; dims?: number[] }): Uint8Array
  decompress(bytes: Uint8Array): Uint8Array
}

/**
 * The package's own codec. It splits a tensor by its type's fields and entropy-codes each, and needs no native package.
 * A cut or damaged frame throws.
 */
export function planes(): SyncCodec {
  const bytesOf = (place: string, value: unknown): Uint8Array => {
    checkValue(`planes: ${place}`, value, isBytes)
    return asBytes(value)!
  }
  const codec: SyncCodec = {
    name: 'planes',
    compress: (bytes, tensor) => encodeFrame(bytesOf('the input', bytes), tensor?.type),
    decompress: (frame) => decodeFrame(bytesOf('the frame', frame)),
  }
  return register(codec, { name: 'planes' })
}
