import { join } from 'node:path'
import { ggmlType } from '../../../../src/formats/gguf/types.ts'
import { writeGguf } from '../../../../src/formats/gguf/write.ts'
import { scratch } from '../../../support/project.ts'
import { generated } from '../../codecs/data.ts'

export const TENSORS = [
  { name: 'blk.0.ffn_down.weight', type: 'Q4_K', dims: [512, 20], bytes: generated('Q4_K', 40) },
  { name: 'blk.0.norm.weight', type: 'F32', dims: [101], bytes: generated('F32', 101) },
  { name: 'blk.1.ffn_down.weight', type: 'Q4_K', dims: [512, 30], bytes: generated('Q4_K', 60, { seed: 1 }) },
  { name: 'empty', type: 'F32', dims: [0], bytes: new Uint8Array(0) },
]

export async function smallModel() {
  const path = join(scratch(), 'small model.gguf')
  await writeGguf(
    path,
    { 'general.name': ['string', 'small'] },
    TENSORS.map((tensor) => ({ ...tensor, type: ggmlType(tensor.type).id })),
  )
  return path
}
