import { brotliCompressSync, brotliDecompressSync, constants, gunzipSync, gzipSync } from 'node:zlib'
import type { Compressor, Decompressor } from 'zstd-napi'
import { loadPeer } from '../formats/peer.ts'
import { BLOCK_BYTES, groupBytes, ungroupBytes } from './byte-groups.ts'
import type { Codec } from './codec.ts'

// Each of these resolves once its native package has loaded, so that loading is never timed.

export async function zstd(name: string, level: number, dictionary?: Uint8Array): Promise<Codec> {
  const peer = await loadPeer('zstd-napi', name, () => import('zstd-napi'))
  let compressor: Compressor | undefined
  let decompressor: Decompressor | undefined
  return {
    profile: dictionary,
    compress(bytes) {
      if (!compressor) {
        compressor = new peer.Compressor()
        compressor.setParameters({ compressionLevel: level })
        if (dictionary) compressor.loadDictionary(dictionary)
      }
      return compressor.compress(bytes)
    },
    decompress(frame) {
      if (!decompressor) {
        decompressor = new peer.Decompressor()
        if (dictionary) decompressor.loadDictionary(dictionary)
      }
      return decompressor.decompress(frame)
    },
  }
}

/** A first byte says whether the rest is grouped, since anything but whole Q4_K blocks goes through as it is. */
export async function byteGroupedZstd(name: string): Promise<Codec> {
  const inner = await zstd(name, 19)
  return {
    async compress(bytes, tensor) {
      const grouped = tensor?.type === 'Q4_K' && bytes.length % BLOCK_BYTES === 0
      return Buffer.concat([Buffer.of(Number(grouped)), await inner.compress(grouped ? groupBytes(bytes) : bytes)])
    },
    async decompress(frame) {
      const bytes = await inner.decompress(frame.subarray(1))
      return frame[0] === 1 ? ungroupBytes(bytes) : bytes
    },
  }
}

export async function xz(name: string): Promise<Codec> {
  const { default: peer } = await loadPeer('lzma-native', name, () => import('lzma-native'))
  // Without a callback these return promises, which the package's types do not say.
  const lzma = peer as unknown as Record<
    'compress' | 'decompress',
    (bytes: Buffer, options?: object) => Promise<Buffer>
  >
  const view = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  return {
    compress: (bytes) => lzma.compress(view(bytes), { preset: 9 }),
    decompress: (frame) => lzma.decompress(view(frame)),
  }
}

export const brotli: Codec = {
  compress: (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
  decompress: (frame) => brotliDecompressSync(frame),
}

export const gzip: Codec = {
  compress: (bytes) => gzipSync(bytes, { level: 6 }),
  decompress: (frame) => gunzipSync(frame),
}
