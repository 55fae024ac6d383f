/** The strings or messages under one field number of onnx.proto. Nothing is copied. */
export type FieldReader = (message: Buffer, id: number) => Buffer[]

export async function fieldReader(): Promise<FieldReader> {
  const { default: protobuf } = await import('protobufjs/minimal.js')
  return (message, id) => {
    const reader = protobuf.Reader.create(message)
    const found: Buffer[] = []
    while (reader.pos < reader.len) {
      const tag = reader.uint32()
      if (tag === ((id << 3) | 2)) found.push(reader.bytes() as Buffer)
      else reader.skipType(tag & 7)
    }
    return found
  }
}
