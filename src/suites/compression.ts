import { compressionGate } from '../gates/compression/gate.ts'
import type { CompressionOptions } from '../gates/compression/options.ts'
import { describeGate } from './describe-gate.ts'

/** One test for each codec: it gives back every byte of the model's tensors, and of the edge inputs. */
export function describeCompression(name: string, options: CompressionOptions): void {
  describeGate(compressionGate, name, options)
}
