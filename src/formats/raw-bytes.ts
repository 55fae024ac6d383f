// Work on bytes, for code that also runs in a page. Node's own functions are used where they exist, since they are faster.

const node = globalThis.process?.getBuiltinModule?.('node:buffer')
const zlib = globalThis.process?.getBuiltinModule?.('node:zlib')

/** The longest array that can be made here. A page does not say, and throws a `RangeError`. */
export const MAX_ARRAY_BYTES: number = node?.constants.MAX_LENGTH ?? Infinity

/** An array with a buffer of its own, which may hold anything. */
export function allocate(length: number): Uint8Array {
  return node ? new Uint8Array(node.Buffer.allocUnsafeSlow(length).buffer) : new Uint8Array(length)
}

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  if (node) return node.Buffer.compare(one, other) === 0
  return one.length === other.length && one.every((byte, at) => byte === other[at])
}

export function toBase64({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  if (node) return node.Buffer.from(buffer, byteOffset, byteLength).toString('base64')
  const bytes = new Uint8Array(buffer, byteOffset, byteLength)
  let text = ''
  // A call takes only so many arguments.
  for (let at = 0; at < byteLength; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192))
  return btoa(text)
}

/** The result has a buffer of its own. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  if (node) return new Uint8Array(node.Buffer.from(text, 'base64'))
  const characters = atob(text)
  return new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at))
}

let crcTable: Uint32Array | undefined

export function crc32(bytes: Uint8Array, start: number): number {
  if (zlib) return zlib.crc32(bytes, start)
  const table = (crcTable ??= new Uint32Array(256).map((_, entry) => {
    for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? 0xedb88320 : 0)
    return entry
  }))
  return ~bytes.reduce((crc, byte) => table[(crc ^ byte) & 255]! ^ (crc >>> 8), ~start) >>> 0
}
