/** The types that can be written with no other program. */
export const ENCODERS = {
  F32: (values: Float32Array): Uint8Array => bytesOf(values),
  F16: (values: Float32Array): Uint8Array => map16(values, toHalf),
  // Cutting the low half off is exact for weights that came as BF16.
  BF16: (values: Float32Array): Uint8Array => map16(values, (value) => bitsOf(value) >>> 16),
  Q8_0: toQ8,
}

export function fromBf16(bytes: Uint8Array): Float32Array {
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2)
  const bits = new Uint32Array(halves.length)
  for (let index = 0; index < bits.length; index++) bits[index] = halves[index]! << 16
  return new Float32Array(bits.buffer)
}

// Step for step in float32, so that the bytes are those that llama-quantize writes.
function toQ8(values: Float32Array): Uint8Array {
  const bytes = Buffer.alloc((values.length / 32) * 34)
  for (let start = 0, at = 0; start < values.length; start += 32, at += 34) {
    let largest = 0
    for (let index = 0; index < 32; index++) largest = Math.max(largest, Math.abs(values[start + index]!))
    const step = Math.fround(largest / 127)
    const inverse = step === 0 ? 0 : Math.fround(1 / step)
    bytes.writeUInt16LE(toHalf(step), at)
    for (let index = 0; index < 32; index++) {
      const code = Math.fround(values[start + index]! * inverse)
      bytes[at + 2 + index] = Math.sign(code) * Math.round(Math.abs(code))
    }
  }
  return bytes
}

/** The bits of the nearest fp16 to a finite float32, ties to even. */
function toHalf(value: number): number {
  const bits = bitsOf(value)
  const sign = (bits >>> 16) & 0x8000
  const size = bits & 0x7fffffff
  // Beside 0.5, a float32's last bit is worth fp16's smallest step, so the addition does the rounding.
  if (size < 0x38800000) return sign | (bitsOf(Math.abs(value) + 0.5) - 0x3f000000)
  return sign | Math.min(0x7c00, (size - 0x38000000 + 0xfff + ((size >>> 13) & 1)) >>> 13)
}

const float = new Float32Array(1)
const floatBits = new Uint32Array(float.buffer)

function bitsOf(value: number): number {
  float[0] = value
  return floatBits[0]!
}

function map16(values: Float32Array, encode: (value: number) => number): Uint8Array {
  const halves = new Uint16Array(values.length)
  for (let index = 0; index < values.length; index++) halves[index] = encode(values[index]!)
  return bytesOf(halves)
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength)
}
