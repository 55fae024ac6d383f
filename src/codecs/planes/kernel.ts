import { fromBase64 } from '../../formats/raw-bytes.ts'
import type { Layout } from './layouts.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface Exports extends Record<'RAW' | 'PACKED' | 'PIECE' | 'PIECE_BYTES' | 'REMAINDER_BYTES', WebAssembly.Global> {
  memory: WebAssembly.Memory
  encode(layout: number, blocks: number): number
  decode(layout: number, blocks: number, packedLength: number): void
  measure(layout: number, blocks: number): number
  startDividing(register: number): void
  divide(from: number, length: number): void
  finishDividing(): void
}

type Kernel = { exports: Exports } & Record<'raw' | 'packed' | 'piece' | 'remainder', Uint8Array>

let loaded: Kernel | undefined

export function kernel(): Kernel {
  if (loaded) return loaded
  const module = new WebAssembly.Module(fromBase64(wasmBase64))
  const exports = new WebAssembly.Instance(module).exports as unknown as Exports
  const from = (place: WebAssembly.Global, length?: WebAssembly.Global): Uint8Array =>
    new Uint8Array(exports.memory.buffer, place.value as number, length?.value as number | undefined)
  return (loaded = {
    exports,
    raw: from(exports.RAW),
    packed: from(exports.PACKED),
    piece: from(exports.PIECE, exports.PIECE_BYTES),
    remainder: from(exports.PIECE, exports.REMAINDER_BYTES),
  })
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
