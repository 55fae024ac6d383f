import { messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { unreadable } from './elements.ts'
import { decodeNpy } from './npy.ts'

export const PICKLE_REFUSAL = 'it is pickled, as by torch.save, and is never loaded. Save it as safetensors or npz'

export async function decodeNpz(place: string, bytes: Uint8Array): Promise<[string, TypedTensor][]> {
  const { unzipSync } = await import('fflate')
  const names: string[] = []
  let members: Record<string, Uint8Array>
  try {
    members = unzipSync(bytes, { filter: ({ name }) => names.push(name) > 0 && name.endsWith('.npy') })
  } catch (error) {
    throw unreadable(place, `its zip archive is damaged or cut short (${printable(messageOf(error))})`)
  }
  if (names.some((name) => name.endsWith('.pkl'))) throw unreadable(place, PICKLE_REFUSAL)

  const seen = new Set<string>()
  return names.map((member) => {
    if (!member.endsWith('.npy')) throw unreadable(place, `"${printable(member)}" in it is not an npy array`)
    if (seen.has(member)) throw unreadable(place, `it holds "${printable(member)}" twice`)
    seen.add(member)
    const name = member.slice(0, -'.npy'.length)
    return [name, decodeNpy(`"${printable(name)}" in ${place}`, members[member]!)]
  })
}
