import type { Layout } from './layouts.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface Exports {
  memory: WebAssembly.Memory
  RAW: WebAssembly.Global
  PACKED: WebAssembly.Global
  encode(layout: number, blocks: number): number
  decode(layout: number, blocks: number, packedLength: number): void
  measure(layout: number, blocks: number): number
}

let loaded: { exports: Exports; raw: Uint8Array; packed: Uint8Array } | undefined

function kernel(): NonNullable<typeof loaded> {
  if (loaded) return loaded
  const module = new WebAssembly.Module(Buffer.from(wasmBase64, 'base64'))
  const exports = new WebAssembly.Instance(module).exports as unknown as Exports
  const from = (place: WebAssembly.Global): Uint8Array => new Uint8Array(exports.memory.buffer, place.value as number)
  return (loaded = { exports, raw: from(exports.RAW), packed: from(exports.PACKED) })
}

/** The result views the kernel's memory, and lasts until the next call. */
export function packChunk({ id, blockBytes }: Layout, chunk: Uint8Array): Uint8Array {
  const { exports, raw, packed } = kernel()
  raw.set(chunk)
  return packed.subarray(0, exports.encode(id, chunk.length / blockBytes))
}

/** As `packChunk`. It gives nothing for a chunk that is not valid. */
export function unpackChunk({ id, blockBytes }: Layout, chunk: Uint8Array, length: number): Uint8Array | undefined {
  const { exports, raw, packed } = kernel()
  packed.set(chunk)
  try {
    exports.decode(id, length / blockBytes, chunk.length)
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) return undefined
    throw error
  }
  return raw.subarray(0, length)
}

export function chunkEntropyBits({ id, blockBytes }: Layout, chunk: Uint8Array): number {
  const { exports, raw } = kernel()
  raw.set(chunk)
  return exports.measure(id, chunk.length / blockBytes)
}
